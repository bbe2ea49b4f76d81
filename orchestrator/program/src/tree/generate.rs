//! Draws a program's fields and methods. Their terms come from `terms.rs`.

use fastrand::Rng;

use super::rules::{CALLS, Rules};
use super::{ENTRY_PREFIX, Field, Form, Method, Role, THIS, Term, Tree, Variable};
use crate::Library;
use crate::grammar::{Grammar, Hole, Language, Sort};
use crate::lineage::Lineage;

const BYTECODE_PERCENT: u32 = 12;

/// The feature of the programs that have tasks.
const THREADS: &str = "threads";

/// How much a method may do, in rough bytecodes a call.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub statements: usize,
    /// Of one term, with all the iterations of the loops around it.
    pub term_cost: u64,
    /// Beyond this, no more loops or calls are added.
    pub cost: u64,
}

const LEAF: Allowance = Allowance { statements: 2, term_cost: 12, cost: 60 };
const PLAIN: Allowance = Allowance { statements: 6, term_cost: 400, cost: 600 };
const ENTRY: Allowance = Allowance { statements: 14, term_cost: 2500, cost: 6000 };
const OUTSIDE_METHODS: Allowance = Allowance { statements: 0, term_cost: 10_000, cost: u64::MAX };

pub struct Generator<'a> {
    pub grammar: &'static Grammar,
    lineage: Lineage,
    pub random: Rng,
    pub rules: Rules<'a>,
    stored: Vec<Sort>,
    pub fields: Vec<Field>,
    /// With the cost of a call.
    pub methods: Vec<(Method, u64)>,
    names: usize,
    pub frame: Frame,
}

/// The method that is being made.
pub struct Frame {
    pub locals: Vec<Variable>,
    /// None in `main` and in initializers.
    pub returns: Option<Sort>,
    /// The features whose rules cannot be used here.
    pub excluded: Vec<String>,
    /// Its statements are those that are left.
    pub allowance: Allowance,
    pub cost: u64,
    /// How often the current block runs in one call.
    pub repeats: u64,
    pub depth: u32,
}

impl Frame {
    fn new(returns: Option<Sort>, may_call: bool, allowance: Allowance) -> Frame {
        let excluded = if may_call { Vec::new() } else { vec![CALLS.to_owned()] };
        Frame { locals: Vec::new(), returns, excluded, allowance, cost: 0, repeats: 1, depth: 0 }
    }

    pub fn affords(&self, cost: u64) -> bool {
        cost <= 2 || self.repeats * cost <= self.allowance.term_cost && self.cost <= self.allowance.cost
    }
}

impl Tree {
    pub fn generate(seed: u64, library: &Library) -> Tree {
        let lineage = Lineage::of(seed);
        let mut random = lineage.shared(0);
        let (language, derived) = match random.u32(..100) {
            ..BYTECODE_PERCENT => (Language::Bytecode, &[][..]),
            _ => (Language::Java, &library.rules[..]),
        };
        let grammar = language.grammar();
        let rules = Rules::draw(grammar, derived, library.release, &mut random);
        let is_present = |sort: &Sort| sort.facts().needs.are_met(&rules.features, library.release);
        let stored = grammar.stored.iter().copied().filter(is_present).collect();
        let (fields, methods, frame) = (Vec::new(), Vec::new(), Frame::new(None, false, OUTSIDE_METHODS));
        let mut generator = Generator { grammar, lineage, random, rules, stored, fields, methods, names: 0, frame };

        generator.add_members();
        let round = generator.round();
        let methods = generator.methods.into_iter().map(|(method, _)| method).collect();
        let mut tree = Tree { language, fields: generator.fields, methods, round };
        tree.drop_unused();
        tree
    }
}

impl Generator<'_> {
    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A method sees only the fields that were made before it, which keeps shared state from the tasks.
    fn add_members(&mut self) {
        for _ in 0..2 {
            self.add_method(Role::Leaf, LEAF);
        }
        if self.rules.features.contains(&THREADS) {
            self.add_overrides();
            self.add_method(Role::Task, PLAIN);
            self.add_fields();
        } else {
            self.add_fields();
            self.add_overrides();
        }
        for _ in 0..self.random.usize(1..=3) {
            self.add_method(Role::Plain, PLAIN);
        }
        for _ in 0..2 {
            self.add_method(Role::Entry, ENTRY);
        }
    }

    /// A field of this sort is a constant, whose initializer may nest.
    fn is_chain(&self, sort: Sort) -> bool {
        self.grammar.find("chain") == Some(sort)
    }

    /// An initializer must not throw, so it is a terminal, or a chain, which holds only chains.
    fn add_fields(&mut self) {
        for sort in self.stored.clone() {
            self.frame = Frame::new(None, false, OUTSIDE_METHODS);
            let value = self.by_rule(sort, if self.is_chain(sort) { 2 } else { 0 });
            // javac would fold a primitive that is final.
            let is_primitive = ["int", "long", "byte", "char", "float", "double"].contains(&sort.type_name());
            let is_assignable = is_primitive || !self.is_chain(sort) && self.chance(75);
            let variable = Variable { name: self.name("s"), sort, is_assignable };
            self.fields.push(Field { variable, value });
        }
    }

    fn add_overrides(&mut self) {
        if self.grammar.find("op").is_some_and(|op| self.stored.contains(&op)) {
            // Where only D overrides, calls have one target until it is loaded.
            for (class, percent) in [("A", 100), ("B", 40), ("C", 40), ("D", 100)] {
                if self.chance(percent) {
                    self.add_method(Role::Virtual(class), LEAF);
                }
            }
        }
    }

    fn add_method(&mut self, role: Role, allowance: Allowance) {
        let int = self.grammar.sort("int");
        let passed: Vec<_> = self.stored.iter().copied().filter(|&sort| !self.is_chain(sort)).collect();
        let mut draw = |most| Vec::from_iter((0..most).filter_map(|_| self.random.choice(&passed).copied()));
        let (name, returns, sorts) = match role {
            Role::Leaf => ("leaf", int, vec![int; 2]),
            Role::Virtual(_) => ("apply", int, vec![int; 2]),
            Role::Task => ("task", int, vec![int; 2]),
            Role::Plain => ("m", [draw(1)[0], int][draw(1)[0].index() % 2], draw(3)),
            Role::Entry => (ENTRY_PREFIX, self.grammar.sort("long"), [vec![int], draw(3)].concat()),
        };
        let name = if let Role::Virtual(_) = role { name.to_owned() } else { self.name(name) };
        let parameters: Vec<_> =
            sorts.into_iter().map(|sort| Variable { name: self.name("p"), sort, is_assignable: true }).collect();
        self.frame = Frame::new(Some(returns), !matches!(role, Role::Leaf | Role::Virtual(_)), allowance);
        self.frame.locals.clone_from(&parameters);
        if let Role::Virtual(_) = role {
            let sort = self.grammar.sort("node");
            self.frame.locals.push(Variable { name: THIS.into(), sort, is_assignable: false });
        }
        let mut body = self.body();
        if matches!(role, Role::Entry | Role::Task) {
            for local in self.frame.locals.clone() {
                body.parts.extend(self.about("observation", local.used()));
            }
        }
        let result = self.term(returns, 2);
        let is_synchronized = role != Role::Entry && self.chance(8);
        self.methods.push((Method { name, role, is_synchronized, parameters, body, result, returns }, self.frame.cost));
    }

    /// Each statement has random numbers of its own, so that a variant can change it and keep its neighbours.
    fn body(&mut self) -> Term {
        let stmt = self.grammar.sort("stmt");
        let (mut body, mut place) = (Term::bare(stmt, Form::Block), (self.methods.len() as u64 + 1) << 16);
        let after = self.lineage.shared(place);
        while self.frame.allowance.statements > 0 {
            place += 1;
            self.random = self.lineage.varied(place);
            body.parts.extend(self.statements(stmt));
        }
        self.random = after;
        body
    }

    /// What happens late, then the entries, then a look at each field that they use.
    fn round(&mut self) -> Term {
        self.frame = Frame::new(None, false, OUTSIDE_METHODS);
        let mut parts = Vec::new();
        for _ in 0..3 {
            parts.extend(self.choose(self.grammar.sort("event"), 1).map(|rule| self.expand(rule, 1)));
        }
        for index in 0..self.methods.len() {
            if self.methods[index].0.role == Role::Entry {
                let call = self.call(index, 1);
                parts.extend(self.about("observation", call));
            }
        }
        for Field { variable, .. } in self.fields.clone() {
            let bodies = self.methods.iter().flat_map(|(method, _)| [&method.body, &method.result]);
            if bodies.chain(&parts).any(|term| term.mentions(&variable.name)) {
                parts.extend(self.about("observation", variable.used()));
            }
        }
        let guarded = self.grammar.sort("guarded");
        let guard = self.rules.of(guarded).draw(&mut self.random, |_| true).expect("every grammar has one");
        let mut block = Term::bare(guarded, Form::Block);
        for statement in parts {
            let name = Term::bare(self.grammar.sort("name"), Form::Bind(self.name("e")));
            let fill = |hole: &Hole| if let Hole::Bind(_) = hole { name.clone() } else { statement.clone() };
            let parts = guard.holes.iter().map(fill).collect();
            block.parts.push(Term { sort: guarded, form: Form::Rule(guard.clone()), parts });
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use crate::{Library, Program};

    /// A rule that is drawn once in a thousand programs must not end a night's hunt.
    #[test]
    fn every_seed_has_a_source() {
        let library = Library::new(25, &[]);
        for seed in 0..5_000 {
            assert!(Program::generate(seed, &library).source().contains(&format!("Hunt{seed}")));
        }
    }
}
