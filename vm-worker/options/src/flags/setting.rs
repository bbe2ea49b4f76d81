//! The text after `-XX:`, and HotSpot's words for what can be wrong with it.

use super::{AnyFlag, Category, Origin, Type, Value};

const NO_RECORDING_OPTIONS: &str = "dumponexit=false";

pub struct Setting<'a> {
    pub name: &'a str,
    /// Without the sign.
    text: &'a str,
    sign: Option<bool>,
    value: Option<&'a str>,
}

impl<'a> Setting<'a> {
    pub fn parse(setting: &'a str) -> Self {
        let text = setting.strip_prefix(['+', '-']).unwrap_or(setting);
        let sign = (text.len() < setting.len()).then(|| setting.starts_with('+'));
        // The recorder's flags may use a colon, and one of them needs no value.
        let separators: &[char] = if text.contains("FlightRecord") { &['=', ':'] } else { &['='] };
        let (name, value) = match text.split_once(separators) {
            Some(("StartFlightRecording", "")) => ("StartFlightRecording", Some(NO_RECORDING_OPTIONS)),
            Some((name, value)) => (name.trim_end_matches(':'), Some(value)),
            None => (text, (text == "StartFlightRecording").then_some(NO_RECORDING_OPTIONS)),
        };
        Setting { name, text, sign, value }
    }

    pub fn apply(&self, flag: &AnyFlag, origin: Origin) -> Result<(), String> {
        let Setting { name, text, .. } = self;
        if flag.is_locked() {
            let unlock = if flag.category == Category::Diagnostic { "Diagnostic" } else { "Experimental" };
            return Err(format!(
                "Error: VM option '{name}' is {} and must be enabled via -XX:+Unlock{unlock}VMOptions.\n\
                 Error: The unlock option must precede '{name}'.",
                flag.category.name()
            ));
        }
        let value = match (flag.declared, self.sign, self.value) {
            (Type::Bool, None, _) => return Err(format!("Missing +/- setting for VM option '{text}'")),
            (Type::Bool, Some(on), value) => value.is_none().then_some(Value::Bool(on)),
            (_, Some(_), _) => return Err(format!("Unexpected +/- setting in VM option '{text}'")),
            (_, None, value) => value.and_then(|value| flag.parse_value(value)),
        };
        let improper = format!("Improperly specified VM option '{text}'");
        let Some(mut value) = value else { return Err(improper) };
        let accumulates = flag.declared == Type::Lines || *name == "StartFlightRecording";
        if accumulates && flag.origin() != Origin::Default {
            value = Value::Text(format!("{}\n{value}", flag.get()));
        }
        flag.set(value, origin).map_err(|error| format!("{error}\n{improper}"))
    }

    pub fn unrecognized(&self) -> String {
        let likeness = |flag: &AnyFlag| strsim::sorensen_dice(flag.name, self.name);
        let nearest = super::all().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|it| likeness(it) >= 0.7);
        let hint = nearest.map(|flag| match flag.declared {
            Type::Bool => format!("\nDid you mean '(+/-){}'?", flag.name),
            _ => format!("\nDid you mean '{}=<value>'?", flag.name),
        });
        format!("Unrecognized VM option '{}'{}", self.text, hint.unwrap_or_default())
    }
}

impl AnyFlag {
    /// Reads a value of this flag's type, leaving its range unchecked.
    pub fn parse_value(&self, text: &str) -> Option<Value> {
        Some(match (self.declared, text.strip_prefix('-')) {
            (Type::Bool, _) => Value::Bool(text.parse().ok()?),
            (Type::Text | Type::Lines, _) => Value::Text(text.into()),
            (Type::Double, None) => Value::Double(text.parse().ok().filter(|value: &f64| value.is_finite())?),
            (Type::Int | Type::Intx, Some(magnitude)) => Value::Integer(-parse_size(magnitude)?),
            _ => Value::Integer(parse_size(text)?),
        })
    }
}

/// A decimal or hexadecimal number of up to 64 bits, with an optional `k`, `m`, `g` or `t`.
pub fn parse_size(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    let scaled =
        ['k', 'm', 'g', 't'].into_iter().zip(1..).find_map(|(unit, power)| Some((text.strip_suffix(unit)?, power)));
    let (number, power) = scaled.unwrap_or((&text, 0));
    let (digits, radix) = number.strip_prefix("0x").map_or((number, 10), |digits| (digits, 16));
    if digits.starts_with('+') {
        return None;
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    Some(size.checked_mul(1024u64.pow(power))?.try_into().unwrap_or(i64::MAX))
}
