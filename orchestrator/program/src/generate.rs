//! Draws a program from the grammar.
//!
//! Each program uses only some features, and favours some of their rules, so that the few that a bug needs meet often.

use fastrand::Rng;

use super::grammar::{GRAMMAR, Hole, Rule, Sort};
use super::{ENTRY_PREFIX, Field, Form, Method, Program, Role, THIS, Term, Variable};

/// With the percentage of programs that have each.
const FEATURES: [(&str, u32); 11] = [
    ("loops", 80),
    ("narrow", 30),
    ("bits", 25),
    ("reals", 35),
    ("arrays", 55),
    ("objects", 60),
    ("exceptions", 50),
    ("locks", 40),
    ("dispatch", 55),
    ("strings", 12),
    ("handles", 15),
];

/// The feature of the rules that call through an object or a handle, which leaves may not.
const CALLS: &str = "calls";

/// The feature of the rules that stand in for switches with arrows.
const OLD_SWITCHES: &str = "before-14";

/// The sorts that fields and parameters can have, with how many fields there are of each.
const STORED: [(&str, usize); 19] = [
    ("int", 2),
    ("long", 1),
    ("byte", 1),
    ("char", 1),
    ("float", 1),
    ("double", 1),
    ("ints", 2),
    ("longs", 1),
    ("bytes", 1),
    ("chars", 1),
    ("shorts", 1),
    ("doubles", 1),
    ("node", 2),
    ("object", 1),
    ("nodes", 1),
    ("objects", 1),
    ("op", 1),
    ("string", 1),
    ("chain", 3),
];

const DEEPEST_BLOCK: u32 = 3;
const CALL_PERCENT: u32 = 12;

/// How much a method may do, in rough bytecodes a call.
#[derive(Clone, Copy)]
struct Allowance {
    statements: usize,
    /// Of one term, with all the turns of the loops around it.
    term_cost: u64,
    /// Beyond this, no more loops or calls are added.
    cost: u64,
}

const LEAF: Allowance = Allowance { statements: 2, term_cost: 12, cost: 60 };
const PLAIN: Allowance = Allowance { statements: 6, term_cost: 200, cost: 600 };
const ENTRY: Allowance = Allowance { statements: 14, term_cost: 2500, cost: 6000 };

struct Generator {
    random: Rng,
    /// For each sort, the rules that this program uses, with their weights.
    rules: Vec<Vec<(&'static Rule, f64)>>,
    stored: Vec<Sort>,
    fields: Vec<Field>,
    methods: Vec<(Method, u64)>,
    names: usize,
    frame: Frame,
}

/// The method that is being made.
struct Frame {
    locals: Vec<Variable>,
    /// None in `main` and in initializers.
    returns: Option<Sort>,
    may_call: bool,
    /// Its statements are those that are left.
    allowance: Allowance,
    cost: u64,
    /// How often the current block runs in one call.
    repeats: u64,
    depth: u32,
}

impl Frame {
    fn new(returns: Option<Sort>, may_call: bool, allowance: Allowance) -> Frame {
        Frame { locals: Vec::new(), returns, may_call, allowance, cost: 0, repeats: 1, depth: 0 }
    }

    fn affords(&self, cost: u64) -> bool {
        cost <= 2 || self.repeats * cost <= self.allowance.term_cost && self.cost <= self.allowance.cost
    }
}

impl Program {
    /// In the language and the library of that release of Java.
    pub fn generate(seed: u64, release: u32) -> Program {
        let mut generator = Generator::new(seed, release);
        generator.add_leaves();
        generator.add_fields();
        generator.add_methods();
        let round = generator.round();
        let methods = generator.methods.into_iter().map(|(method, _)| method).collect();
        let mut program = Program { seed, earlier: Vec::new(), fields: generator.fields, methods, round };
        program.drop_unused();
        program
    }
}

impl Generator {
    fn new(seed: u64, release: u32) -> Generator {
        let mut random = Rng::with_seed(seed);
        let drawn = FEATURES.iter().filter(|(_, percent)| random.u32(..100) < *percent);
        let features: Vec<_> =
            drawn.map(|(name, _)| *name).chain([CALLS]).chain((release < 14).then_some(OLD_SWITCHES)).collect();
        let has_all = |needed: &[&str]| needed.iter().all(|feature| features.contains(feature));
        let mut rules: Vec<_> = Sort::all().map(|_| Vec::new()).collect();
        for rule in GRAMMAR.rules.iter().filter(|rule| has_all(&rule.features) && rule.since <= release) {
            rules[rule.sort.index()].push((rule, rule.weight * [0.3, 1.0, 1.0, 4.0][random.usize(..4)]));
        }
        let stored = STORED.iter().flat_map(|&(name, count)| std::iter::repeat_n(Sort::named(name), count));
        let stored = stored.filter(|sort| has_all(&sort.facts().features)).collect();
        let frame = Frame::new(None, false, ENTRY);
        Generator { random, rules, stored, fields: Vec::new(), methods: Vec::new(), names: 0, frame }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn add_leaves(&mut self) {
        for _ in 0..2 {
            self.add_method(Role::Leaf, LEAF);
        }
    }

    /// An initializer must not throw, so it is a terminal, or a chain, which holds only chains.
    fn add_fields(&mut self) {
        for sort in self.stored.clone() {
            self.frame = Frame::new(None, false, ENTRY);
            let is_chain = sort == Sort::named("chain");
            let value = self.by_rule(sort, if is_chain { 2 } else { 0 });
            let is_primitive = ["int", "long", "byte", "char", "float", "double"].contains(&sort.facts().java);
            let is_assignable = is_primitive || !is_chain && self.chance(75);
            let variable = Variable { name: self.name("s"), sort, is_assignable };
            self.fields.push(Field { variable, value });
        }
    }

    fn add_methods(&mut self) {
        if self.stored.contains(&Sort::named("op")) {
            // Where only D overrides, calls have one target until it is loaded.
            for (class, percent) in [("A", 100), ("B", 40), ("C", 40), ("D", 100)] {
                if self.chance(percent) {
                    self.add_method(Role::Virtual(class), LEAF);
                }
            }
        }
        for _ in 0..self.random.usize(1..=3) {
            self.add_method(Role::Plain, PLAIN);
        }
        for _ in 0..2 {
            self.add_method(Role::Entry, ENTRY);
        }
    }

    fn add_method(&mut self, role: Role, allowance: Allowance) {
        let int = Sort::named("int");
        let passed: Vec<_> = self.stored.iter().copied().filter(|&sort| sort != Sort::named("chain")).collect();
        let mut draw = |most| Vec::from_iter((0..most).filter_map(|_| self.random.choice(&passed).copied()));
        let (name, returns, sorts) = match role {
            Role::Leaf => ("leaf", int, vec![int; 2]),
            Role::Virtual(_) => ("apply", int, vec![int; 2]),
            Role::Plain => ("m", [draw(1)[0], int][draw(1)[0].index() % 2], draw(3)),
            Role::Entry => (ENTRY_PREFIX, Sort::named("long"), [vec![int], draw(3)].concat()),
        };
        let name = if let Role::Virtual(_) = role { name.to_owned() } else { self.name(name) };
        let parameters: Vec<_> =
            sorts.into_iter().map(|sort| Variable { name: self.name("p"), sort, is_assignable: true }).collect();
        self.frame = Frame::new(Some(returns), matches!(role, Role::Plain | Role::Entry), allowance);
        self.frame.locals.clone_from(&parameters);
        if let Role::Virtual(_) = role {
            self.frame.locals.push(Variable { name: THIS.into(), sort: Sort::named("node"), is_assignable: false });
        }
        let mut body = Term::bare(Sort::named("stmt"), Form::Block);
        while self.frame.allowance.statements > 0 {
            body.parts.push(self.statement());
        }
        if role == Role::Entry {
            body.parts.extend(self.frame.locals.clone().iter().filter_map(|local| self.observation(local)));
        }
        let result = self.term(returns, 2);
        let is_synchronized = role != Role::Entry && self.chance(8);
        self.methods.push((Method { name, role, is_synchronized, parameters, body, result, returns }, self.frame.cost));
    }

    /// What happens late, then the entries, then a look at each field.
    fn round(&mut self) -> Term {
        self.frame = Frame::new(None, false, ENTRY);
        let event = Sort::named("event");
        let mut parts = Vec::new();
        for _ in 0..3 {
            parts.extend(self.choose(event, 1).map(|rule| self.expand(rule, 1)));
        }
        for index in 0..self.methods.len() {
            if self.methods[index].0.role == Role::Entry {
                let call = self.call(index, 1);
                parts.extend(self.observation_of(call));
            }
        }
        let fields: Vec<_> = self.fields.iter().map(|field| field.variable.clone()).collect();
        parts.extend(fields.iter().filter_map(|field| self.observation(field)));
        let guarded = Sort::named("guarded");
        let (guard, _) = self.rules[guarded.index()][0];
        let guard = |statement| {
            let parts = vec![statement, Term::bare(Sort::named("name"), Form::Bind(self.name("e")))];
            Term { sort: guarded, form: Form::Rule(guard), parts }
        };
        Term { sort: guarded, form: Form::Block, parts: parts.into_iter().map(guard).collect() }
    }

    fn observation(&mut self, variable: &Variable) -> Option<Term> {
        self.observation_of(Term::bare(variable.sort, Form::Use(variable.name.clone())))
    }

    /// A statement that mixes the value into the checksum.
    fn observation_of(&mut self, value: Term) -> Option<Term> {
        let rules = &self.rules[Sort::named("observation").index()];
        let &(rule, _) = rules.iter().find(|(rule, _)| rule.holes[0] == Hole::Term(value.sort))?;
        let mut observation = self.expand(rule, 1);
        observation.parts[0] = value;
        Some(observation)
    }

    fn statement(&mut self) -> Term {
        self.frame.allowance.statements = self.frame.allowance.statements.saturating_sub(1);
        let height = self.random.u32(2..=4);
        self.by_rule(Sort::named("stmt"), height)
    }

    fn block(&mut self, trips: u64) -> Term {
        let (visible, repeats) = (self.frame.locals.len(), self.frame.repeats);
        self.frame.repeats *= trips;
        self.frame.depth += 1;
        let count = self.random.usize(1..=3).min(self.frame.allowance.statements.max(1));
        let parts = (0..count).map(|_| self.statement()).collect();
        self.frame.depth -= 1;
        self.frame.repeats = repeats;
        self.frame.locals.truncate(visible);
        Term { sort: Sort::named("stmt"), form: Form::Block, parts }
    }

    /// At most `height` rules deep, and then a terminal.
    fn term(&mut self, sort: Sort, height: u32) -> Term {
        self.frame.cost += self.frame.repeats;
        if height > 0 && self.frame.may_call && self.chance(CALL_PERCENT) {
            let suits = |&index: &usize| {
                let (method, cost) = &self.methods[index];
                matches!(method.role, Role::Leaf | Role::Plain) && method.returns == sort && self.frame.affords(*cost)
            };
            let callees: Vec<_> = (0..self.methods.len()).filter(suits).collect();
            if let Some(callee) = self.random.choice(callees) {
                return self.call(callee, height);
            }
        }
        let percent = sort.facts().variable_percent;
        let variable =
            self.chance(if height == 0 { percent * 3 / 2 } else { percent }).then(|| self.variable(sort, false));
        variable.flatten().unwrap_or_else(|| self.by_rule(sort, height))
    }

    fn call(&mut self, callee: usize, height: u32) -> Term {
        let (Method { name, parameters, returns, .. }, cost) = &self.methods[callee];
        let (form, sort, parameters) = (Form::Call(name.clone()), *returns, parameters.clone());
        self.frame.cost += self.frame.repeats * cost;
        Term { sort, form, parts: parameters.iter().map(|parameter| self.term(parameter.sort, height - 1)).collect() }
    }

    fn visible(&self, sort: Sort, is_assigned: bool) -> impl Iterator<Item = &Variable> {
        let all = self.fields.iter().map(|field| &field.variable).chain(&self.frame.locals);
        all.filter(move |variable| variable.sort == sort && (variable.is_assignable || !is_assigned))
    }

    /// The innermost are the likeliest.
    fn variable(&mut self, sort: Sort, is_assigned: bool) -> Option<Term> {
        let count = Some(self.visible(sort, is_assigned).count()).filter(|&count| count > 0)?;
        let index = self.random.usize(..count).max(self.random.usize(..count));
        Some(Term::bare(sort, Form::Use(self.visible(sort, is_assigned).nth(index)?.name.clone())))
    }

    fn by_rule(&mut self, sort: Sort, height: u32) -> Term {
        match self.choose(sort, height) {
            Some(rule) => self.expand(rule, height),
            None => self.variable(sort, false).unwrap_or(Term::bare(sort, Form::Simplest)),
        }
    }

    fn choose(&mut self, sort: Sort, height: u32) -> Option<&'static Rule> {
        let rules = self.rules[sort.index()].iter().copied();
        let fitting: Vec<_> = rules.filter(|(rule, _)| (height > 0 || rule.is_terminal()) && self.fits(rule)).collect();
        let mut left = self.random.f64() * fitting.iter().map(|(_, weight)| weight).sum::<f64>();
        let passed = fitting.iter().find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        passed.or(fitting.last()).map(|&(rule, _)| rule)
    }

    fn fits(&self, rule: &Rule) -> bool {
        let frame = &self.frame;
        let can_fill = |hole: &Hole| match *hole {
            Hole::Term(sort) => !self.rules[sort.index()].is_empty() || self.visible(sort, false).next().is_some(),
            Hole::Variable { sort, is_assigned } => self.visible(sort, is_assigned).next().is_some(),
            Hole::Block { trips } => {
                frame.depth < DEEPEST_BLOCK
                    && frame.allowance.statements > 0
                    && (trips == 1 || frame.affords(trips * 4))
            }
            Hole::Result => frame.returns.is_some(),
            Hole::Leaf => self.methods.iter().any(|(method, _)| method.role == Role::Leaf),
            Hole::Declare(_) | Hole::Bind(_) => true,
        };
        (frame.may_call || !rule.features.contains(&CALLS))
            && (frame.repeats > 1 || !rule.needs_loop)
            && frame.affords(rule.cost)
            && rule.holes.iter().all(can_fill)
    }

    fn expand(&mut self, rule: &'static Rule, height: u32) -> Term {
        self.frame.cost += self.frame.repeats * rule.cost;
        let (mut parts, mut bound, mut declared) = (Vec::new(), None, None);
        let below = height.saturating_sub(1);
        for &hole in &rule.holes {
            parts.push(match hole {
                Hole::Term(sort) => self.term(sort, below),
                Hole::Result => self.term(self.frame.returns.expect("it fits"), below),
                Hole::Variable { sort, is_assigned } => self.variable(sort, is_assigned).expect("it fits"),
                Hole::Declare(sort) | Hole::Bind(sort) => {
                    let is_assignable = matches!(hole, Hole::Declare(_));
                    let name = self.name(if is_assignable { "v" } else { "i" });
                    let slot = if is_assignable { &mut declared } else { &mut bound };
                    *slot = Some(Variable { name: name.clone(), sort, is_assignable });
                    Term::bare(sort, Form::Bind(name))
                }
                Hole::Block { trips } => {
                    let visible = self.frame.locals.len();
                    self.frame.locals.extend(bound.clone());
                    let block = self.block(trips);
                    self.frame.locals.truncate(visible);
                    block
                }
                Hole::Leaf => {
                    let leaves = Vec::from_iter(self.methods.iter().filter(|(method, _)| method.role == Role::Leaf));
                    let (leaf, _) = self.random.choice(leaves).expect("it fits");
                    Term::bare(Sort::named("name"), Form::Use(leaf.name.clone()))
                }
            });
        }
        self.frame.locals.extend(declared);
        Term { sort: rule.sort, form: Form::Rule(rule), parts }
    }
}
