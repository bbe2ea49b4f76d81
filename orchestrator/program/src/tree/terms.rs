//! Draws statements and expressions, within what the method that is being made can see and afford.

use std::sync::Arc;

use fastrand::Rng;

use super::generate::Generator;
use super::rules::{CALLS, Urn};
use super::{Form, Method, Role, Term, Variable};
use crate::grammar::{Hole, Rule, Sort};

const DEEPEST_BLOCK: u32 = 3;
const CALL_PERCENT: u32 = 12;

/// Of the statements of a program that has intrinsics.
const PROBE_PERCENT: u32 = 22;

impl<'a> Generator<'a> {
    /// One statement, or the several that probe an intrinsic.
    pub(super) fn statements(&mut self, sort: Sort) -> Vec<Term> {
        self.frame.allowance.statements = self.frame.allowance.statements.saturating_sub(1);
        let height = self.random.u32(2..=4);
        if sort == self.grammar.sort("stmt")
            && self.chance(PROBE_PERCENT)
            && let Some(rule) = self.draw(|generator| &generator.rules.intrinsics, |_| true)
        {
            return self.probe(rule);
        }
        Vec::from_iter(self.choose(sort, height).map(|rule| self.expand(rule, height)))
    }

    /// An intrinsic between loads and stores of its operands. Its result is looked at last, so that nothing but the
    /// compiler's model of memory keeps it in its place.
    fn probe(&mut self, rule: &'a Arc<Rule>) -> Vec<Term> {
        let (mut intrinsic, mut statements, mut operands) = (self.expand(rule, 2), Vec::new(), Vec::new());
        for operand in &mut intrinsic.parts {
            if !matches!(operand.form, Form::Bind(_)) && self.rule_about("access", operand.sort).is_some() {
                self.hold(operand, &mut statements);
                operands.extend(matches!(operand.form, Form::Use(_)).then(|| operand.clone()));
            }
        }
        self.access(&operands, &mut statements);
        let has_value = intrinsic.sort.is_expression();
        if has_value {
            self.hold(&mut intrinsic, &mut statements);
        } else {
            statements.push(intrinsic.clone());
        }
        self.access(&operands, &mut statements);
        if has_value {
            statements.extend(self.about("observation", intrinsic));
        }
        statements
    }

    fn access(&mut self, operands: &[Term], statements: &mut Vec<Term>) {
        for _ in 0..self.random.usize(..3) {
            if let Some(operand) = self.random.choice(operands) {
                statements.extend(self.about("access", operand.clone()));
            }
        }
    }

    /// Moves the value into a new variable, if its sort can be declared.
    fn hold(&mut self, value: &mut Term, statements: &mut Vec<Term>) {
        let (sort, stmt) = (value.sort, self.grammar.sort("stmt"));
        let declares = |rule: &Rule| rule.holes == [Hole::Declare(sort), Hole::Term(sort)];
        if !matches!(value.form, Form::Use(_))
            && let Some(rule) = self.rules.of(stmt).draw(&mut self.random, declares)
        {
            let variable = Variable { name: self.name("v"), sort, is_assignable: true };
            let name = Term::bare(sort, Form::Bind(variable.name.clone()));
            let parts = vec![name, std::mem::replace(value, variable.used())];
            statements.push(Term { sort: stmt, form: Form::Rule(rule.clone()), parts });
            self.frame.locals.push(variable);
        }
    }

    /// A statement of that kind whose first hole is the subject, such as one that mixes it into the checksum.
    pub(super) fn about(&mut self, kind: &str, subject: Term) -> Option<Term> {
        let rule = self.rule_about(kind, subject.sort)?;
        let mut statement = self.expand(rule, 1);
        statement.parts[0] = subject;
        Some(statement)
    }

    fn rule_about(&mut self, kind: &str, subject: Sort) -> Option<&'a Arc<Rule>> {
        let kind = self.grammar.sort(kind);
        self.draw(|generator| generator.rules.of(kind), |rule| rule.holes[0] == Hole::Term(subject))
    }

    fn block(&mut self, sort: Sort, trips: u64) -> Term {
        let (visible, repeats) = (self.frame.locals.len(), self.frame.repeats);
        self.frame.repeats *= trips;
        self.frame.depth += 1;
        let count = self.random.usize(1..=3).min(self.frame.allowance.statements.max(1));
        let parts = (0..count).flat_map(|_| self.statements(sort)).collect();
        self.frame.depth -= 1;
        self.frame.repeats = repeats;
        self.frame.locals.truncate(visible);
        Term { sort, form: Form::Block, parts }
    }

    /// At most `height` rules deep, and then a terminal.
    pub(super) fn term(&mut self, sort: Sort, height: u32) -> Term {
        self.frame.cost += self.frame.repeats;
        if height > 0 && !self.frame.excluded.iter().any(|feature| feature == CALLS) && self.chance(CALL_PERCENT) {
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

    pub(super) fn call(&mut self, callee: usize, height: u32) -> Term {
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
        self.visible(sort, is_assigned).nth(index).map(Variable::used)
    }

    fn methods_in(&self, role: Role) -> impl Iterator<Item = &Method> {
        self.methods.iter().map(|(method, _)| method).filter(move |method| method.role == role)
    }

    pub(super) fn by_rule(&mut self, sort: Sort, height: u32) -> Term {
        match self.choose(sort, height) {
            Some(rule) => self.expand(rule, height),
            // A statement has no simplest text, but it can be an empty block.
            None if sort.facts().simplest.is_none() => Term::bare(sort, Form::Block),
            None => self.variable(sort, false).unwrap_or(Term::bare(sort, Form::Simplest)),
        }
    }

    pub(super) fn choose(&mut self, sort: Sort, height: u32) -> Option<&'a Arc<Rule>> {
        self.draw(|it| if height == 0 { it.rules.terminals(sort) } else { it.rules.of(sort) }, |_| true)
    }

    fn draw(&mut self, urn: impl Fn(&Self) -> &Urn<'a>, suits: impl Fn(&Rule) -> bool) -> Option<&'a Arc<Rule>> {
        let mut random = self.random.fork();
        urn(self).draw(&mut random, |rule| suits(rule) && self.fits(rule))
    }

    fn fits(&self, rule: &Rule) -> bool {
        let frame = &self.frame;
        let can_fill = |hole: &Hole| match *hole {
            Hole::Term(sort) => {
                let is_made = sort.facts().variable_percent < 100 && !self.rules.of(sort).is_empty();
                is_made || self.visible(sort, false).next().is_some()
            }
            Hole::Variable { sort, is_assigned } => self.visible(sort, is_assigned).next().is_some(),
            Hole::Block { trips, .. } => {
                frame.depth < DEEPEST_BLOCK
                    && frame.allowance.statements > 0
                    && (trips == 1 || frame.affords(trips * 4))
            }
            Hole::Result => frame.returns.is_some(),
            Hole::Leaf => self.methods_in(Role::Leaf).next().is_some(),
            Hole::Task => self.methods_in(Role::Task).next().is_some(),
            Hole::Declare(_) | Hole::Bind(_) | Hole::Number { .. } => true,
        };
        !frame.excluded.iter().any(|feature| rule.needs.has(feature))
            && (frame.repeats > 1 || !rule.needs_loop)
            && frame.affords(rule.cost)
            && rule.holes.iter().all(can_fill)
    }

    pub(super) fn expand(&mut self, rule: &Arc<Rule>, height: u32) -> Term {
        self.frame.cost += self.frame.repeats * rule.cost;
        let excluded = self.frame.excluded.len();
        self.frame.excluded.extend_from_slice(&rule.excludes);
        let (mut parts, mut bound, mut declared) = (Vec::new(), Vec::new(), Vec::new());
        let (below, token) = (height.saturating_sub(1), self.grammar.sort("name"));
        for &hole in &rule.holes {
            parts.push(match hole {
                Hole::Term(sort) => self.term(sort, below),
                Hole::Result => self.term(self.frame.returns.expect("it fits"), below),
                Hole::Variable { sort, is_assigned } => self.variable(sort, is_assigned).expect("it fits"),
                Hole::Declare(sort) | Hole::Bind(sort) => {
                    let is_assignable = matches!(hole, Hole::Declare(_));
                    let name = self.name(if is_assignable { "v" } else { "i" });
                    let list = if is_assignable { &mut declared } else { &mut bound };
                    list.push(Variable { name: name.clone(), sort, is_assignable });
                    Term::bare(sort, Form::Bind(name))
                }
                Hole::Block { sort, trips } => {
                    let visible = self.frame.locals.len();
                    self.frame.locals.extend_from_slice(&bound);
                    let block = self.block(sort, trips);
                    self.frame.locals.truncate(visible);
                    block
                }
                Hole::Leaf | Hole::Task => {
                    let role = if hole == Hole::Leaf { Role::Leaf } else { Role::Task };
                    let names = Vec::from_iter(self.methods_in(role).map(|method| method.name.clone()));
                    Term::bare(token, Form::Use(self.random.choice(names).expect("it fits")))
                }
                Hole::Number { bits } => Term::bare(token, Form::Number(number(bits, &mut self.random))),
            });
        }
        self.frame.excluded.truncate(excluded);
        self.frame.locals.extend(declared);
        Term { sort: rule.sort, form: Form::Rule(rule.clone()), parts }
    }
}

/// Mostly one that a fold looks for: near a power of two or an end of the range, or a run of ones.
fn number(bits: u32, random: &mut Rng) -> i64 {
    let (power, nudge) = (1_i64 << random.u32(..bits), random.i64(-2..=2));
    let number = match random.u32(..8) {
        0 => random.i64(-70..=70),
        1 => power,
        2 => power.wrapping_add(nudge),
        3 => power.wrapping_neg().wrapping_add(nudge),
        4 => power.wrapping_sub(1) << random.u32(..bits),
        5 => (1_i64 << (bits - 1)).wrapping_add(random.i64(-40..=40)),
        6 => random.i64(..) >> random.u32(..64),
        _ => random.i64(..),
    };
    number << (64 - bits) >> (64 - bits)
}
