//! The simpler programs that one can become by a change at one place.
//!
//! A change may remove a declaration, or lift a statement out of its loop. What rested on those is then mended or
//! dropped, so every result is a whole program.

use std::collections::HashSet;

use super::{Form, Role, THIS, Term, Tree};
use crate::Grain;
use crate::grammar::Hole;

impl Tree {
    /// The trees that differ from this one at the place with that number. None beyond the last place.
    pub fn simpler(&self, grain: Grain, place: usize) -> Option<Vec<Tree>> {
        let changed = match grain {
            Grain::Declarations => (place == 0).then(|| self.with_fewer_declarations())?,
            Grain::Statements | Grain::Expressions => {
                let is_wanted = |term: &Term| match term.form {
                    Form::Block => grain == Grain::Statements,
                    Form::Rule(_) | Form::Call(_) | Form::Use(_) => {
                        grain == Grain::Expressions && term.sort.is_expression()
                    }
                    Form::Simplest | Form::Number(_) | Form::Bind(_) => false,
                };
                let terms = self.roots().flat_map(Term::walk).enumerate();
                let (number, term) = terms.filter(|(_, term)| is_wanted(term)).nth(place)?;
                let others =
                    if grain == Grain::Statements { term.shorter_blocks() } else { term.smaller_expressions() };
                others.into_iter().map(|other| self.with_term(number, other)).collect()
            }
        };
        Some(changed.into_iter().map(Tree::mended).collect())
    }

    /// Callers come first, since a call that goes takes its callee with it.
    fn roots(&self) -> impl Iterator<Item = &Term> {
        let methods = self.methods.iter().rev().flat_map(|method| [&method.body, &method.result]);
        [&self.round].into_iter().chain(methods).chain(self.fields.iter().map(|field| &field.value))
    }

    fn roots_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let methods = self.methods.iter_mut().rev().flat_map(|method| [&mut method.body, &mut method.result]);
        [&mut self.round].into_iter().chain(methods).chain(self.fields.iter_mut().map(|field| &mut field.value))
    }

    fn with_term(&self, number: usize, other: Term) -> Tree {
        let (mut program, mut other, mut seen) = (self.clone(), Some(other), 0);
        for root in program.roots_mut() {
            root.edit(&mut |term| {
                if let Some(other) = other.take_if(|_| seen == number) {
                    *term = other;
                }
                seen += 1;
            });
        }
        program
    }

    fn with_fewer_declarations(&self) -> Vec<Tree> {
        let changed = |change: &dyn Fn(&mut Tree)| {
            let mut program = self.clone();
            change(&mut program);
            program
        };
        let mut programs = Vec::new();
        programs.extend((0..self.fields.len()).map(|index| changed(&|program| _ = program.fields.remove(index))));
        for (index, method) in self.methods.iter().enumerate() {
            if method.role != Role::Virtual("A") {
                programs.push(changed(&|program| _ = program.methods.remove(index)));
            }
            programs.push(changed(&|program| program.methods[index].is_synchronized = false));
            if matches!(method.role, Role::Plain | Role::Entry) {
                let parameters = 0..method.parameters.len();
                programs.extend(parameters.map(|at| changed(&|program| program.drop_parameter(index, at))));
            }
        }
        programs
    }

    fn drop_parameter(&mut self, method: usize, at: usize) {
        self.methods[method].parameters.remove(at);
        let callee = self.methods[method].name.clone();
        for root in self.roots_mut() {
            root.edit(&mut |term| {
                if matches!(&term.form, Form::Call(name) if *name == callee) {
                    term.parts.remove(at);
                }
            });
        }
    }

    fn mended(mut self) -> Tree {
        let fields = self.fields.iter().map(|field| field.variable.name.clone());
        let global: Vec<_> = fields.chain(self.methods.iter().map(|method| method.name.clone())).collect();
        for root in self.fields.iter_mut().map(|field| &mut field.value).chain([&mut self.round]) {
            root.mend(&mut global.clone(), false);
        }
        for method in &mut self.methods {
            let parameters = method.parameters.iter().map(|parameter| parameter.name.clone());
            let mut scope = global.iter().cloned().chain(parameters).chain([THIS.to_owned()]).collect();
            method.body.parts.retain_mut(|statement| statement.mend(&mut scope, false));
            method.result.mend(&mut scope, false);
        }
        self.drop_unused();
        self
    }

    /// The printer leaves out the virtual methods that nothing calls.
    pub(super) fn drop_unused(&mut self) {
        loop {
            let name_in = |term: &Term| match &term.form {
                Form::Use(name) | Form::Call(name) => Some(name.clone()),
                _ => None,
            };
            let used: HashSet<_> = self.roots().flat_map(Term::walk).filter_map(name_in).collect();
            let before = self.fields.len() + self.methods.len();
            self.fields.retain(|field| used.contains(&field.variable.name));
            self.methods.retain(|method| matches!(method.role, Role::Virtual(_)) || used.contains(&method.name));
            if self.fields.len() + self.methods.len() == before {
                return;
            }
        }
    }
}

/// The whole, its halves, their halves, and so on down to each item.
pub fn chunks(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes =
        std::iter::successors(Some(length).filter(|&all| all > 0), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| start..length.min(start + size)))
}

impl Term {
    /// In the order of [`Term::walk`].
    fn edit(&mut self, change: &mut dyn FnMut(&mut Term)) {
        change(self);
        self.parts.iter_mut().for_each(|part| part.edit(change));
    }

    fn shorter_blocks(&self) -> Vec<Term> {
        let with = |range, others: &[Term]| {
            let mut block = self.clone();
            block.parts.splice(range, others.iter().cloned());
            block
        };
        let mut blocks: Vec<_> = chunks(self.parts.len()).map(|range| with(range, &[])).collect();
        for (at, statement) in self.parts.iter().enumerate() {
            let inner = statement.parts.iter().filter(|part| matches!(part.form, Form::Block));
            blocks.extend(inner.map(|inner| with(at..at + 1, &inner.parts)));
            blocks.extend(statement.inlined_in(with(at..at + 1, &[])));
        }
        blocks
    }

    /// The block with this declaration's value in place of the first use of its variable.
    fn inlined_in(&self, mut block: Term) -> Option<Term> {
        let [Term { form: Form::Bind(declared), .. }, value] = &self.parts[..] else { return None };
        let assigns = |term: &Term| {
            let Form::Rule(rule) = &term.form else { return false };
            rule.holes.iter().zip(&term.parts).any(|(hole, part)| {
                matches!((hole, &part.form), (Hole::Variable { is_assigned: true, .. }, Form::Use(name)) if name == declared)
            })
        };
        if value.sort.type_name() != self.parts[0].sort.type_name() || block.walk().any(assigns) {
            return None;
        }
        let mut value = Some(value);
        block.edit(&mut |term| {
            let is_use = matches!(&term.form, Form::Use(name) if name == declared);
            if let Some(value) = value.take_if(|_| is_use) {
                *term = value.clone();
            }
        });
        Some(block)
    }

    fn smaller_expressions(&self) -> Vec<Term> {
        let mut others = vec![Term::bare(self.sort, Form::Simplest)];
        let mut waiting: Vec<_> = self.parts.iter().collect();
        while let Some(term) = waiting.pop() {
            if term.sort.type_name() == self.sort.type_name() && !matches!(term.form, Form::Bind(_)) {
                others.push(term.clone());
            } else {
                waiting.extend(&term.parts);
            }
        }
        others
    }

    /// An expression that has lost what it needs becomes the simplest of its sort. Any other term returns false.
    fn mend(&mut self, scope: &mut Vec<String>, is_in_loop: bool) -> bool {
        let visible = scope.len();
        let mut declared = None;
        let is_whole = match &self.form {
            Form::Simplest | Form::Number(_) | Form::Bind(_) => true,
            Form::Use(name) => scope.contains(name),
            Form::Call(name) => scope.contains(name) && self.parts.iter_mut().all(|part| part.mend(scope, is_in_loop)),
            Form::Block => {
                self.parts.retain_mut(|statement| statement.mend(scope, is_in_loop));
                true
            }
            Form::Rule(rule) => {
                let mend_part = |(hole, part): (&Hole, &mut Term)| {
                    match (hole, &part.form) {
                        (Hole::Declare(_), Form::Bind(name)) => declared = Some(name.clone()),
                        (Hole::Bind(_), Form::Bind(name)) => scope.push(name.clone()),
                        (Hole::Variable { .. }, Form::Use(name)) => return scope.contains(name),
                        (Hole::Variable { is_assigned: true, .. }, _) => return false,
                        _ => {}
                    }
                    part.mend(scope, is_in_loop || matches!(hole, Hole::Block { trips: 2.., .. }))
                };
                (is_in_loop || !rule.needs_loop) && rule.holes.iter().zip(&mut self.parts).all(mend_part)
            }
        };
        scope.truncate(visible);
        scope.extend(declared.filter(|_| is_whole));
        if !is_whole && self.sort.is_expression() {
            *self = Term::bare(self.sort, Form::Simplest);
        }
        is_whole || self.sort.is_expression()
    }
}
