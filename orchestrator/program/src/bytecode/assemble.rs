//! Turns assembly text into a class file of version 49, which needs no stack maps and allows subroutines.
//!
//! | text | meaning |
//! | --- | --- |
//! | `field NAME DESCRIPTOR` | A static field, on a line of its own. |
//! | `method NAME RESULT (DESCRIPTOR NAME)...`, or `synchronized ...` | Begins a static method, on a line of its own. `end` ends it. |
//! | `iload NAME`, `lstore NAME`, ... | Of a field, or else of a local, which gets its slot when it is first named. |
//! | `invokestatic NAME` | A method of this class. Others are `CLASS.NAME(...)...`, and fields `CLASS.NAME:DESCRIPTOR`. |
//! | `LABEL:`, `catch FROM TO HANDLER CLASS\|any` | A label, and a row of the exception table. |
//! | `tableswitch LOW COUNT LABEL... DEFAULT`, `lookupswitch COUNT (KEY LABEL)... DEFAULT` | |
//!
//! In a string, `\s` is a space. The text comes from the grammar, so a mistake in it is a panic.

use std::collections::HashMap;
use std::str::SplitWhitespace;

use super::pool::{FIELD, METHOD, Pool};

const VERSION: u16 = 49;
const PUBLIC_STATIC: u16 = 0x9;
const PUBLIC_SUPER: u16 = 0x21;
const SYNCHRONIZED: u16 = 0x20;

/// More than terms and blocks can nest.
const MAX_STACK: u16 = 96;

/// Runs of instructions, each from its first opcode.
const OPCODES: [(u8, &str); 8] = [
    (0, "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1"),
    (11, "fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload"),
    (46, "iaload laload faload daload aaload baload caload saload istore lstore fstore dstore astore"),
    (79, "iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1"),
    (94, "dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem"),
    (115, "drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i"),
    (
        137,
        "l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle \
         if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch \
         lookupswitch ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield",
    ),
    (
        182,
        "invokevirtual invokespecial invokestatic invokeinterface invokedynamic new newarray anewarray arraylength \
         athrow checkcast instanceof monitorenter monitorexit wide multianewarray ifnull ifnonnull",
    ),
];

/// By `newarray`'s operand, from 4.
const ELEMENTS: [&str; 8] = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];

struct Class<'a> {
    name: &'a str,
    pool: Pool,
    /// The descriptors of its members.
    fields: HashMap<&'a str, &'a str>,
    methods: HashMap<&'a str, String>,
}

#[derive(Default)]
struct Code<'a> {
    bytes: Vec<u8>,
    slots: HashMap<&'a str, u16>,
    slots_used: u16,
    labels: HashMap<&'a str, usize>,
    jumps: Vec<Jump<'a>>,
    /// From, to, handler and the class's index.
    handlers: Vec<([&'a str; 3], u16)>,
}

struct Jump<'a> {
    label: &'a str,
    instruction: usize,
    operand: std::ops::Range<usize>,
}

pub fn assemble(name: &str, text: &str) -> Vec<u8> {
    let mut class = Class { name, pool: Pool::default(), fields: HashMap::new(), methods: HashMap::new() };
    let (mut fields, mut methods, mut lines) = (Vec::new(), Vec::new(), text.lines());
    while let Some(line) = lines.next() {
        match Vec::from_iter(line.split(' '))[..] {
            ["field", name, descriptor] => {
                class.fields.insert(name, descriptor);
                fields.push([PUBLIC_STATIC, class.pool.text(name), class.pool.text(descriptor), 0]);
            }
            [keyword, name, result, ref parameters @ ..] => {
                let descriptors: String = parameters.iter().step_by(2).copied().collect();
                class.methods.insert(name, format!("({descriptors}){result}"));
                let access = PUBLIC_STATIC | if keyword == "synchronized" { SYNCHRONIZED } else { 0 };
                let body = Vec::from_iter(lines.by_ref().take_while(|&line| line != "end")).join("\n");
                methods.push((access, name, parameters.to_vec(), body));
            }
            _ => panic!("not a member: {line}"),
        }
    }
    let mut rest = Vec::new();
    let (this, parent) = (class.pool.class(name), class.pool.class("java/lang/Object"));
    put(&mut rest, &[PUBLIC_SUPER, this, parent, 0, fields.len() as u16]);
    put(&mut rest, fields.as_flattened());
    put(&mut rest, &[methods.len() as u16]);
    for (access, name, parameters, body) in &methods {
        let code = class.code(parameters, body);
        let Class { pool, methods, .. } = &mut class;
        put(&mut rest, &[*access, pool.text(name), pool.text(&methods[name]), 1, pool.text("Code")]);
        rest.extend((code.len() as u32).to_be_bytes().into_iter().chain(code));
    }
    let mut out = Vec::new();
    put(&mut out, &[0xCAFE, 0xBABE, 0, VERSION]);
    class.pool.write(&mut out);
    out.extend(rest);
    put(&mut out, &[0]);
    out
}

fn put(out: &mut Vec<u8>, numbers: &[u16]) {
    out.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
}

fn opcode(mnemonic: &str) -> u8 {
    static ALL: std::sync::LazyLock<HashMap<&str, u8>> =
        std::sync::LazyLock::new(|| OPCODES.iter().flat_map(|&(first, names)| names.split(' ').zip(first..)).collect());
    *ALL.get(mnemonic).unwrap_or_else(|| panic!("no instruction is called `{mnemonic}`"))
}

fn next<'a>(words: &mut SplitWhitespace<'a>) -> &'a str {
    words.next().expect("an operand")
}

fn number<T: std::str::FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("`{word}` is not a number"))
}

impl Class<'_> {
    /// The contents of a `Code` attribute.
    fn code(&mut self, parameters: &[&str], body: &str) -> Vec<u8> {
        let (mut code, mut words) = (Code::default(), body.split_whitespace());
        for parameter in parameters.chunks(2) {
            code.slot(parameter[1], ["J", "D"].contains(&parameter[0]));
        }
        while let Some(word) = words.next() {
            if let Some(label) = word.strip_suffix(':') {
                assert!(code.labels.insert(label, code.bytes.len()).is_none(), "two labels are called {label}");
            } else if word == "catch" {
                let [from, to, handler, class] = [(); 4].map(|()| next(&mut words));
                code.handlers.push(([from, to, handler], if class == "any" { 0 } else { self.pool.class(class) }));
            } else {
                self.instruction(word, &mut words, &mut code);
            }
        }
        code.finish()
    }

    fn instruction<'a>(&mut self, mnemonic: &str, words: &mut SplitWhitespace<'a>, code: &mut Code<'a>) {
        match mnemonic {
            "iload" | "lload" | "fload" | "dload" | "aload" => self.variable(mnemonic, "getstatic", next(words), code),
            "istore" | "lstore" | "fstore" | "dstore" | "astore" => {
                self.variable(mnemonic, "putstatic", next(words), code);
            }
            "ret" => code.local(mnemonic, next(words), None),
            "iinc" => code.local(mnemonic, next(words), Some(number(next(words)))),
            "ldc" => {
                let word = next(words);
                match (word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')), word.parse::<i16>()) {
                    (Some(text), _) => code.with_index("ldc_w", self.pool.string(&text.replace("\\s", " "))),
                    (None, Ok(short)) => code.with_index("sipush", short.cast_unsigned()),
                    (None, Err(_)) => code.with_index("ldc_w", self.pool.int(number(word))),
                }
            }
            "ldc2_w" => code.with_index(mnemonic, self.pool.long(number(next(words)))),
            "new" => code.with_index(mnemonic, self.pool.class(next(words))),
            "newarray" => {
                let element = next(words);
                let position = ELEMENTS.iter().position(|&it| it == element).expect("a primitive type");
                code.bytes.extend([opcode(mnemonic), 4 + position as u8]);
            }
            "getstatic" | "invokestatic" | "invokevirtual" | "invokespecial" => {
                code.with_index(mnemonic, self.member(next(words)));
            }
            "tableswitch" | "lookupswitch" => code.switch(mnemonic, words),
            _ if mnemonic.starts_with("if") || ["goto", "jsr"].contains(&mnemonic) => {
                code.bytes.push(opcode(mnemonic));
                code.jump(next(words), code.bytes.len() - 1, 2);
            }
            _ => code.bytes.push(opcode(mnemonic)),
        }
    }

    fn variable<'a>(&mut self, of_local: &str, of_field: &str, name: &'a str, code: &mut Code<'a>) {
        match self.fields.get(name) {
            Some(descriptor) => code.with_index(of_field, self.pool.member(FIELD, self.name, name, descriptor)),
            None => code.local(of_local, name, None),
        }
    }

    fn member(&mut self, word: &str) -> u16 {
        let Some((class, rest)) = word.split_once('.') else {
            return self.pool.member(METHOD, self.name, word, &self.methods[word]);
        };
        match rest.split_once(':') {
            Some((name, descriptor)) => self.pool.member(FIELD, class, name, descriptor),
            None => {
                let (name, descriptor) = rest.split_at(rest.find('(').expect("a descriptor"));
                self.pool.member(METHOD, class, name, descriptor)
            }
        }
    }
}

impl<'a> Code<'a> {
    fn slot(&mut self, name: &'a str, is_wide: bool) -> u16 {
        *self.slots.entry(name).or_insert_with(|| {
            let slot = self.slots_used;
            self.slots_used += if is_wide { 2 } else { 1 };
            slot
        })
    }

    fn local(&mut self, mnemonic: &str, name: &'a str, increment: Option<i8>) {
        let slot = u8::try_from(self.slot(name, mnemonic.starts_with(['l', 'd']))).expect("a method has few locals");
        self.bytes.extend([opcode(mnemonic), slot].into_iter().chain(increment.map(i8::cast_unsigned)));
    }

    fn with_index(&mut self, mnemonic: &str, index: u16) {
        self.bytes.push(opcode(mnemonic));
        put(&mut self.bytes, &[index]);
    }

    fn jump(&mut self, label: &'a str, instruction: usize, width: usize) {
        let operand = self.bytes.len()..self.bytes.len() + width;
        self.bytes.resize(operand.end, 0);
        self.jumps.push(Jump { label, instruction, operand });
    }

    fn switch(&mut self, mnemonic: &str, words: &mut SplitWhitespace<'a>) {
        let start = self.bytes.len();
        self.bytes.push(opcode(mnemonic));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let low = (mnemonic == "tableswitch").then(|| number::<i32>(next(words)));
        let count: i32 = number(next(words));
        let cases = Vec::from_iter((0..count).map(|_| (low.is_none().then(|| next(words)), next(words))));
        self.jump(next(words), start, 4);
        let header = low.map_or(vec![count], |low| vec![low, low + count - 1]);
        self.bytes.extend(header.into_iter().flat_map(i32::to_be_bytes));
        for (key, label) in cases {
            self.bytes.extend(key.map(number).into_iter().flat_map(i32::to_be_bytes));
            self.jump(label, start, 4);
        }
    }

    fn finish(mut self) -> Vec<u8> {
        for Jump { label, instruction, operand } in self.jumps {
            let offset = (self.labels[label] as i32 - instruction as i32).to_be_bytes();
            self.bytes[operand.clone()].copy_from_slice(&offset[4 - operand.len()..]);
        }
        let mut out = Vec::new();
        put(&mut out, &[MAX_STACK, self.slots_used]);
        out.extend((self.bytes.len() as u32).to_be_bytes().into_iter().chain(self.bytes));
        put(&mut out, &[self.handlers.len() as u16]);
        for (labels, class) in self.handlers {
            put(&mut out, &labels.map(|label| self.labels[label] as u16));
            put(&mut out, &[class]);
        }
        put(&mut out, &[0]);
        out
    }
}
