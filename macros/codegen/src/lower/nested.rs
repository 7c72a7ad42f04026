//! Chains with a `flatten` in them, which become nested loops.
//!
//! Such a chain cannot stop after one item and go on later, so its stages run inside the loops.

use super::flow::ExitId;
use super::indexed::{is_nested, stage};
use super::iterate::Body;
use super::value::Value;
use super::{Flow, Lowerer, Stop};
use crate::ir::BinaryOp;
use crate::types::{Kind, Stage};

impl Lowerer {
    /// As [`Self::for_each`]. The outermost loop ends at `exit`.
    pub(super) fn for_each_nested(
        &mut self,
        iterator: Value,
        exit: ExitId,
        body: Body,
    ) -> Flow<Value> {
        let body: Body = &mut |this, item| this.trip(exit, |this| body(this, item));
        let mut fields = iterator.parts();
        match iterator.ty.kind() {
            Some(Kind::Iterator(Stage::Flatten)) => {
                self.for_each(fields.remove(0), exit, &mut |this, iterable| {
                    let (inner, end) = (this.iterator_over(iterable)?, this.exit("inner"));
                    this.for_each(inner, end, body)
                })
            }
            Some(Kind::Iterator(Stage::Enumerate)) => {
                let counter = self.spill("index", &fields[1], true);
                self.for_each(fields.remove(0), exit, &mut |this, item| {
                    let number = this.step(&counter, BinaryOp::Add)?;
                    body(this, Value::tuple([this.scalar_value(number), item]))
                })
            }
            Some(Kind::Iterator(Stage::Stride)) => {
                let pending = self.spill("pending", &fields[2], true);
                self.for_each(fields[0].clone(), exit, &mut |this, item| {
                    let count = this.step(&pending, BinaryOp::Sub)?;
                    let is_due = this.equals(count, 0);
                    let take = |this: &mut Self| {
                        this.write(&pending, fields[1].clone())?;
                        this.step(&pending, BinaryOp::Sub)?;
                        body(this, item)
                    };
                    this.choose_path(is_due, take, |_| Ok(Value::unit()))
                })
            }
            Some(Kind::Iterator(Stage::Take)) => {
                let zero = self.blank(&fields[1].ty);
                let turns = Value::structure(Kind::Range, [zero, fields.remove(1)]);
                let pairs = stage(Stage::Zip, [turns, fields.remove(0)]);
                self.for_each(pairs, exit, &mut |this, pair| {
                    body(this, pair.parts().remove(1))
                })
            }
            Some(Kind::Iterator(Stage::Zip)) if is_nested(&fields[0].ty) => {
                let second = self.spill("iterator", &fields[1], true);
                self.for_each(fields.remove(0), exit, &mut |this, item| {
                    let other = this.next(second.clone(), exit)?;
                    body(this, Value::tuple([item, other]))
                })
            }
            // `zip` asks its first iterator first, so that one's item is got before each trip.
            Some(Kind::Iterator(Stage::Zip)) => self.scope("zip", |this, done| {
                let first = this.spill("iterator", &fields[0], true);
                let item = this.or_else(
                    |this, end| this.next(first.clone(), end),
                    |this| Err(this.leave(done, Value::unit())),
                )?;
                let ahead = this.spill("ahead", &item, true);
                this.for_each(fields.remove(1), exit, &mut |this, other| {
                    let item = this.read(ahead.clone().into())?;
                    body(this, Value::tuple([item, other]))?;
                    let item = this.next(first.clone(), exit)?;
                    this.write(&ahead, item).map(|()| Value::unit())
                })
            }),
            _ => Err(self.refuse_nested()),
        }
    }

    pub(super) fn refuse_nested(&self) -> Stop {
        self.refuse(
            "this takes items one at a time, which `flat_map` and `flatten` cannot give on a \
             device; write nested `for` loops",
        )
    }
}
