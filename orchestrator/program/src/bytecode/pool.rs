//! A class file's constant pool (JVMS 4.4). All its strings are ASCII.

use std::collections::HashMap;

pub const FIELD: u8 = 9;
pub const METHOD: u8 = 10;

#[derive(Default)]
pub struct Pool {
    indices: HashMap<Vec<u8>, u16>,
    bytes: Vec<u8>,
    slots: u16,
}

impl Pool {
    pub fn text(&mut self, text: &str) -> u16 {
        self.entry(1, &[&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat(), 1)
    }

    pub fn int(&mut self, value: i32) -> u16 {
        self.entry(3, &value.to_be_bytes(), 1)
    }

    pub fn long(&mut self, value: i64) -> u16 {
        self.entry(5, &value.to_be_bytes(), 2)
    }

    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.entry(7, &name.to_be_bytes(), 1)
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.text(text);
        self.entry(8, &text.to_be_bytes(), 1)
    }

    /// `tag` is [`FIELD`] or [`METHOD`].
    pub fn member(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> u16 {
        let parts = [self.text(name), self.text(descriptor)].map(u16::to_be_bytes);
        let parts = [self.class(class), self.entry(12, parts.as_flattened(), 1)].map(u16::to_be_bytes);
        self.entry(tag, parts.as_flattened(), 1)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.slots + 1).to_be_bytes());
        out.extend(&self.bytes);
    }

    fn entry(&mut self, tag: u8, body: &[u8], slots: u16) -> u16 {
        *self.indices.entry([&[tag], body].concat()).or_insert_with_key(|entry| {
            self.bytes.extend(entry);
            self.slots += slots;
            self.slots - slots + 1
        })
    }
}
