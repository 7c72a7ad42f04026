//! Statements, branches and loops.

use super::*;

impl Generator<'_> {
    fn nested(
        &mut self,
        label: Option<(Handle<Label>, bool)>,
        body: impl FnOnce(&mut Self),
    ) -> Block {
        let outer = std::mem::take(&mut self.block);
        let lens = (self.numbers.len(), self.variables.len(), self.labels.len());
        self.labels.extend(label);
        body(self);
        self.numbers.truncate(lens.0);
        self.variables.truncate(lens.1);
        self.labels.truncate(lens.2);
        std::mem::replace(&mut self.block, outer)
    }

    pub(super) fn statements(&mut self, depth: usize) {
        let most = if self.labels.is_empty() && self.block.len() == ARRAY_LEN {
            12
        } else {
            5
        };
        for _ in 0..self.random.below(most) {
            match self.random.below(if depth == 0 { 9 } else { 15 }) {
                0 | 1 => {
                    let slot = self.random.pick(&[0, 0, 0, 1, self.private, 3]);
                    self.load(slot);
                }
                2 => self.store(),
                3 if self.random.below(4) == 0 => {
                    let (holds, argument) = (self.condition(2), self.expr(I64, 1));
                    self.check(holds, argument);
                }
                3 => {
                    let expr = self.expr(Scalar::USIZE, 2);
                    self.emit(StmtKind::Name {
                        expr,
                        name: "named".into(),
                    });
                    self.numbers.push(expr);
                }
                4..=8 if self.variables.len() < 2 => {
                    let variable = self
                        .kernel
                        .fresh_variable("v", self.random.pick(&[U64, U64, I64, U8]));
                    self.assign(variable);
                    self.variables.push(variable);
                }
                number @ 4..=8 => match self.random.pick(&self.variables) {
                    variable if number < 7 => drop(self.read(variable)),
                    variable => self.assign(variable),
                },
                9 | 10 => {
                    let condition = self.condition(2);
                    self.branch(condition, depth - 1);
                }
                11 => self.tagged(depth - 1),
                number => self.labelled(number - 12, depth - 1),
            }
        }
    }

    fn branch(&mut self, condition: ExprId, depth: usize) {
        let [yes, no] = [(); 2].map(|()| {
            self.nested(None, |this| {
                this.statements(depth);
                if !this.labels.is_empty() && this.random.below(3) == 0 {
                    let (label, is_loop) = this.random.pick(&this.labels);
                    let goes_on = is_loop && this.random.below(2) == 0;
                    this.emit(if goes_on {
                        StmtKind::Continue(label)
                    } else {
                        StmtKind::Break(label)
                    });
                }
            })
        });
        self.emit(StmtKind::If { condition, yes, no });
    }

    /// Makes an enum, and matches on it.
    fn tagged(&mut self, depth: usize) {
        let [tag, _] = self.option(depth);
        let condition = self.with(Eq, tag, 1);
        self.branch(condition, depth);
    }

    /// A tag and a payload, made on several paths, of which some pass on another such pair.
    fn option(&mut self, depth: usize) -> [ExprId; 2] {
        let fields = [U32, U64].map(|ty| self.kernel.fresh_variable("option", ty));
        let label = self.kernel.fresh_label("make");
        let make = |this: &mut Self| {
            this.statements(depth);
            let tag = this.kernel.exprs.constant(U32, this.random.below(3) as u64);
            let exprs = match this.random.below(3) {
                0 if depth > 0 => this.option(0),
                _ => [tag, this.expr(U64, 2)],
            };
            for (variable, expr) in fields.into_iter().zip(exprs) {
                this.emit(StmtKind::Assign { variable, expr });
            }
        };
        let body = self.nested(None, |this| {
            for _ in 0..this.random.below(3) {
                let (condition, mut yes) = (this.condition(1), this.nested(None, make));
                yes.push(StmtKind::Break(label).at(Position::default()));
                this.emit(StmtKind::If {
                    condition,
                    yes,
                    no: Block::new(),
                });
            }
            make(this);
        });
        self.emit(StmtKind::Scope { label, body });
        fields.map(|field| self.read(field))
    }

    /// The bounds of a short loop around the id, and its first item if it counts a range off.
    fn window(&mut self, ty: Scalar) -> (ExprId, ExprId, Option<ExprId>) {
        let [behind, ahead] = [(); 2].map(|()| self.random.below(3) as i128);
        let (exprs, kind) = (&mut self.kernel.exprs, self.random.below(4));
        let x = exprs.add(Expr::Id(0), Scalar::USIZE);
        let [x, row] = [x, self.row].map(|it| exprs.cast(it, ty));
        let (raised, past) = (exprs.with(Max, x, behind), exprs.with(Add, x, ahead));
        let start = exprs.with(Sub, self.random.pick(&[x, raised, raised]), behind);
        let end = self.random.pick(&[past, exprs.binary(Min, past, row)]);
        if kind < 2 {
            return (start, end, None);
        }
        let distance = exprs.binary(Sub, end, start);
        let distance = exprs.cast(distance, ty.unsigned());
        let distance = exprs.cast(distance, U64);
        let (order, count) = match kind {
            2 => (Lt, distance),
            _ => (Le, exprs.with(Add, distance, 1)),
        };
        let (has_items, zero) = (exprs.binary(order, start, end), exprs.constant(U64, 0));
        (zero, exprs.select(has_items, count, zero), Some(start))
    }

    fn labelled(&mut self, kind: usize, depth: usize) {
        let (label, ty) = (
            self.kernel.fresh_label("label"),
            self.random.pick(&[U64, U64, I64, I32]),
        );
        let [start, end] =
            [self.random.pick(&[0, 1, 3]), self.random.pick(&[3, 3, 7])].map(|mask| {
                match self.random.below(2) {
                    0 => self.kernel.exprs.integer(ty, mask),
                    _ => {
                        let any = self.expr(ty, 1);
                        self.with(And, any, mask)
                    }
                }
            });
        let (start, end, first) = match kind == 1 && self.random.below(2) == 0 {
            true => self.window(ty),
            false => (start, end, None),
        };
        let ty = self.kernel.exprs.ty(start);
        let (counter, count) = self.kernel.fresh_value(ty);
        let variable = self.kernel.fresh_variable("trips", ty);
        self.emit(StmtKind::Assign {
            variable,
            expr: start,
        });
        let (cursor, step) = (self.kernel.fresh_variable("cursor", U64), self.expr(U64, 0));
        let expr = self.expr(U64, 1);
        self.emit(StmtKind::Assign {
            variable: cursor,
            expr,
        });
        let body = self.nested(Some((label, kind > 0)), |this| {
            let at = this.read(cursor);
            if kind == 1 {
                let (exprs, mut item) = (&mut this.kernel.exprs, count);
                if let Some(first) = first {
                    let count = exprs.cast(count, exprs.ty(first));
                    item = exprs.binary(Add, first, count);
                }
                this.numbers.extend([item; 2]);
            } else if kind == 2 {
                let trips = this.read(variable);
                let (order, op) = this.random.pick(&[(Ge, Add), (Ge, Add), (Le, Sub)]);
                let (condition, expr) = (
                    this.kernel.exprs.binary(order, trips, end),
                    this.with(op, trips, 1),
                );
                let yes = vec![StmtKind::Break(label).at(Position::default())];
                this.emit(StmtKind::If {
                    condition,
                    yes,
                    no: Block::new(),
                });
                this.emit(StmtKind::Assign { variable, expr });
            }
            this.statements(depth);
            let expr = this
                .kernel
                .exprs
                .binary(this.random.pick(&[Add, Add, Sub]), at, step);
            this.emit(StmtKind::Assign {
                variable: cursor,
                expr,
            });
        });
        self.emit(match kind {
            0 => StmtKind::Scope { label, body },
            1 => StmtKind::For {
                label,
                counter,
                start,
                end,
                body,
            },
            _ => StmtKind::Loop { label, body },
        });
    }
}
