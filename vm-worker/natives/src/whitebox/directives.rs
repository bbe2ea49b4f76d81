//! Reads compiler directives, which are JSON with bare keys, comments and trailing commas.

use serde_json::{Map, Value};
use vm_options::MethodPattern;
use vm_runtime::memory::strings;
use vm_runtime::tier::directives::{Directive, Settings};
use vm_runtime::tier::{PerCompiler, directives};
use vm_runtime::{Handle, JavaResult, Thread, log};

const COMPILERS: [&str; 2] = ["c1", "c2"];

super::declare::whitebox_methods! {
    "addCompilerDirective" => add,
    "removeCompilerDirective" => remove,
}

/// Returns how many were added. As on HotSpot, a mistake is printed and adds none.
fn add(thread: &Thread, _: usize, text: Handle) -> JavaResult<i32> {
    let parsed = parse(&strings::to_text(thread, text));
    let parsed = parsed
        .inspect_err(|cause| log::out(format!("Parsing of compiler directives failed: {cause}")))
        .unwrap_or_default();
    let count = parsed.len() as i32;
    directives::push(parsed);
    Ok(count)
}

fn remove(_: &Thread, _: usize, count: i32) -> JavaResult<()> {
    directives::pop(count.try_into().unwrap_or(0));
    Ok(())
}

pub fn parse(text: &str) -> Result<Vec<Directive>, String> {
    let document: Value = json5::from_str(text).map_err(|cause| cause.to_string())?;
    items(&document).iter().map(|item| directive(object(item)?)).collect()
}

/// One value stands for a list of it.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn object(value: &Value) -> Result<&Map<String, Value>, String> {
    value.as_object().ok_or_else(|| format!("{value} is not an object"))
}

fn texts(value: &Value) -> impl Iterator<Item = Result<&str, String>> {
    items(value).iter().map(|item| item.as_str().ok_or_else(|| format!("{item} is not a string")))
}

fn pattern(text: &str) -> Result<MethodPattern, String> {
    MethodPattern::parse(text).map(|(pattern, _)| pattern)
}

fn directive(keys: &Map<String, Value>) -> Result<Directive, String> {
    let patterns = texts(keys.get("match").ok_or("a directive has no match")?).map(|text| pattern(text?));
    let [baseline, optimizing] = COMPILERS.map(|compiler| {
        let shared = keys.iter().filter(|(key, _)| *key != "match" && !COMPILERS.contains(&key.as_str()));
        settings(shared.chain(keys.get(compiler).map(object).transpose()?.into_iter().flatten()))
    });
    Ok(Directive {
        patterns: patterns.collect::<Result<_, _>>()?,
        settings: PerCompiler { baseline: baseline?, optimizing: optimizing? },
    })
}

fn settings<'a>(options: impl Iterator<Item = (&'a String, &'a Value)>) -> Result<Option<Settings>, String> {
    let (mut settings, mut is_enabled, mut is_empty) = (Settings::default(), None, true);
    for (key, value) in options {
        is_empty = false;
        let switch = match key.as_str() {
            "Enable" => &mut is_enabled,
            "Exclude" => &mut settings.is_excluded,
            "BackgroundCompilation" => &mut settings.is_in_background,
            "PrintAssembly" => &mut settings.prints_code,
            "PrintInlining" => &mut settings.prints_inlining,
            "inline" => {
                settings.inlining = texts(value).map(|text| inlining_rule(text?)).collect::<Result<_, _>>()?;
                continue;
            }
            _ => return Err(format!("vm-worker has no option {key}")),
        };
        *switch = Some(value.as_bool().ok_or_else(|| format!("{key} takes true or false"))?);
    }
    Ok(is_enabled.unwrap_or(!is_empty).then_some(settings))
}

fn inlining_rule(text: &str) -> Result<(MethodPattern, bool), String> {
    let callee = text.strip_prefix(['+', '-']).ok_or_else(|| format!("{text} does not start with + or -"))?;
    Ok((pattern(callee)?, text.starts_with('+')))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_compilers_block_adds_to_the_shared_options() {
        let parsed =
            parse(r#"[{match: ["a/B.*", "*.c"], Exclude: true, c2: {Exclude: false, inline: "-*.*"},}]"#).unwrap();
        let super::PerCompiler { baseline: Some(baseline), optimizing: Some(optimizing) } = &parsed[0].settings else {
            panic!("both compilers have settings")
        };
        assert_eq!(
            (parsed[0].patterns.len(), baseline.is_excluded, optimizing.is_excluded),
            (2, Some(true), Some(false))
        );
        assert_eq!((baseline.inlining.len(), optimizing.inlining[0].1), (0, false));
    }

    #[test]
    fn a_mistake_is_named() {
        assert_eq!(parse(r#"{match: "*.*", Vectorize: true}"#).err().unwrap(), "vm-worker has no option Vectorize");
        assert_eq!(parse("{Exclude: true}").err().unwrap(), "a directive has no match");
    }
}
