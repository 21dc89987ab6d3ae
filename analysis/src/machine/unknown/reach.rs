//! What a function can change, and making that unknown where its calls are not simulated.

use rustc_hash::FxHashSet;

use super::{Origin, Types};
use crate::bytecode::{Op, UnaryOp, Usage};
use crate::machine::{Cell, CodeId, Completion, Flags, Kind, ObjId, Sharing, Value, Vm};

/// What a call of a function could do to the present state.
#[derive(Default)]
pub(super) struct Reach {
    assigned: Vec<ObjId>,
    touched: Vec<ObjId>,
    /// Variables that it uses and that have no value yet.
    unset: Vec<ObjId>,
    functions: Vec<ObjId>,
    /// The functions that it finds in open variables or those of an earlier timeline, which are not looked into.
    inherited: Vec<ObjId>,
    pub settles: bool,
    /// It finds a `resolve` in a variable that may hold another by the next call.
    pub settles_again: bool,
    /// How many of the assigned variables are flags that it also reads, so that one call can steer the next.
    flags: u8,
    /// The assigned variables that are flags which it flips, and which therefore never settle.
    flipped: Vec<ObjId>,
}

impl Reach {
    pub fn writes(&self) -> bool {
        !self.assigned.is_empty() || !self.touched.is_empty()
    }

    /// How many calls stand for many: two, after one for each flag to settle.
    pub fn calls_for_many(&self) -> u8 {
        2 + self.flags.min(2)
    }
}

impl Vm<'_> {
    /// Makes unknown whatever a function can change.
    pub fn expose(&mut self, function: ObjId) -> Completion<()> {
        let reach = self.reach_of(function)?;
        // Large programs release many functions that share their helpers.
        if reach.functions.len() > 8 && !reach.settles {
            reach.functions.iter().for_each(|&function| self.object_mut(function).flags |= Flags::EXPOSED);
        }
        for &cell in &reach.unset {
            self.object_mut(cell).flags |= Flags::ESCAPED;
        }
        for &cell in &reach.assigned {
            self.object_mut(cell).flags |= Flags::OPEN;
        }
        for cell in reach.assigned {
            self.cell_value(cell).map_or(Ok(()), |value| self.lose_track(value))?;
        }
        reach.touched.into_iter().try_for_each(|object| self.open(object))
    }

    /// Whether one of the functions reached, or a function inside one, holds a console call.
    pub(super) fn may_print(&self, reach: &Reach) -> bool {
        let codes = reach.functions.iter().chain(&reach.inherited).filter_map(|&function| self.code_behind(function));
        codes.flat_map(|code| self.program.family(code)).any(|code| self.holds_print(code))
    }

    /// A variable that a released function uses has just been given its value.
    pub(in crate::machine) fn expose_content(&mut self, cell: ObjId) -> Completion<()> {
        let Kind::Cell(Cell { value, sharing }) = self.object(cell).kind else { return Ok(()) };
        match value {
            Value::Object(function) if self.is_callable(value) => self.expose(function),
            Value::Object(object) if sharing.contains(Sharing::TOUCHED) => self.open(object),
            Value::Unknown(_) => self.lose_track(value),
            _ => Ok(()),
        }
    }

    /// Before a further call of a function that can run often: its counters and collections stop being exact.
    pub fn generalize_for_repeat(&mut self, function: ObjId) -> Completion<()> {
        let reach = self.reach_of(function)?;
        self.generalize(reach)
    }

    /// The same, where a job that stands for many like it is about to run this function from `start`.
    pub(in crate::machine) fn generalize_for_many_jobs(
        &mut self,
        function: ObjId,
        start: (CodeId, u32),
    ) -> Completion<()> {
        if self.user_frames().next().is_some() {
            return Ok(());
        }
        if self.state.knowledge.sampled_jobs.contains(&start) {
            self.state.context.is_late_sample.0 = true;
        } else {
            self.state.knowledge.sampled_jobs.push(start);
        }
        let mut reach = self.reach_of(function)?;
        // Emitting is no reason to lose an emitter's listeners.
        reach.touched.retain(|&id| !self.is_emitter(id));
        self.generalize(reach)
    }

    fn generalize(&mut self, reach: Reach) -> Completion<()> {
        for cell in reach.assigned {
            let value = self.cell_value(cell).unwrap_or_default();
            let flips = reach.flipped.contains(&cell);
            if flips || matches!(value, Value::Number(_) | Value::String(_) | Value::BigInt(_)) {
                let unknown = self.unknown(self.types_of(value) & Types::ANY);
                self.write_cell(cell, unknown)?;
            } else if let (Value::Object(data), Some(Kind::Array(_) | Kind::Plain)) = (value, self.kind_of(value)) {
                // Each call may replace it by a copy with more in it.
                self.open(data)?;
            }
        }
        let data: Vec<ObjId> =
            reach.touched.into_iter().filter(|&id| !matches!(self.object(id).kind, Kind::Timer(_))).collect();
        data.into_iter().try_for_each(|object| self.open(object))
    }

    pub(super) fn reach_of(&mut self, function: ObjId) -> Completion<Reach> {
        let mut reach = Reach::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(Value::Object(function), false)];
        while let Some((value, touched)) = pending.pop() {
            let id = match (value, self.origin_of(value)) {
                (Value::Object(id), _) | (_, Some(Origin::Handle(id))) => id,
                _ => continue,
            };
            // What an earlier timeline left has been made unknown already.
            if id.index() < self.state.inherited || !seen.insert((id, touched)) {
                continue;
            }
            let object = self.object(id);
            match &object.kind {
                Kind::Resolver(resolver) => reach.settles |= self.is_live(*resolver),
                Kind::Bound(bound) => {
                    pending.push((bound.target.into(), false));
                    pending.extend(bound.args.iter().chain([&bound.this]).map(|&value| (value, true)));
                }
                Kind::Closure(_) if object.flags.intersects(Flags::INTERNAL | Flags::EXPOSED) => {}
                Kind::Closure(closure) => {
                    reach.functions.push(id);
                    let function = self.program.function(closure.code);
                    for (index, (capture, &cell)) in (0..).zip(function.captures.iter().zip(&closure.captures)) {
                        let flags = self.object(cell).flags;
                        let value = self.cell_value(cell).unwrap_or_default();
                        if flags.contains(Flags::OPEN) || cell.index() < self.state.inherited {
                            reach.inherited.extend(value.as_object().filter(|_| self.is_callable(value)));
                            continue;
                        }
                        if capture.usage.contains(Usage::ASSIGNED) && !flags.contains(Flags::INTERNAL) {
                            reach.assigned.push(cell);
                            if self.types_of(value) == Types::BOOLEAN && flips(&function.ops, index) {
                                reach.flipped.push(cell);
                            }
                            let is_flag = value.is_nullish() || matches!(value, Value::Bool(_));
                            reach.flags =
                                reach.flags.saturating_add((is_flag && capture.usage.contains(Usage::READ)).into());
                        } else if matches!(value, Value::Hole | Value::Undefined) {
                            reach.unset.push(cell);
                        }
                        reach.settles_again |= matches!(self.kind_of(value), Some(Kind::Resolver(_)))
                            && matches!(self.object(cell).kind, Kind::Cell(held) if held.sharing.contains(Sharing::ASSIGNED));
                        let touched = capture.usage.contains(Usage::TOUCHED) && !flags.contains(Flags::INTERNAL);
                        pending.push((value, touched));
                        if let Some(whole) = value.as_object().filter(|_| !touched && !flags.contains(Flags::INTERNAL))
                        {
                            let mut parts = Vec::new();
                            self.add_parts_taken(whole, closure.code, 0, &mut parts);
                            pending.extend(parts.into_iter().map(|part| (part, true)));
                        }
                    }
                    pending.extend(self.contents_of(id).into_iter().map(|content| (content, false)));
                }
                Kind::Promise(_) | Kind::Symbol { .. } => {}
                _ => {
                    let is_prototype = self.is_prototype(id);
                    let touched = touched || (!is_prototype && self.may_change_when_read(id));
                    let is_new = !object.flags.intersects(Flags::OPEN | Flags::ESCAPED)
                        && (!self.is_model(id) || self.is_emitter(id));
                    if touched && is_new && !is_prototype {
                        reach.touched.push(id);
                    }
                    if touched || is_prototype {
                        pending.extend(self.contents_of(id).into_iter().map(|content| (content, false)));
                        pending.extend(object.proto.map(|proto| (proto.into(), false)));
                    }
                }
            }
        }
        self.charge(seen.len())?;
        Ok(reach)
    }
}

/// Whether code sets a captured flag both ways, or to a negation.
fn flips(ops: &[Op], capture: u32) -> bool {
    let stores = |value: Op| {
        let mut sequels = ops.split(|op| *op == value).skip(1);
        sequels.any(|rest| rest.iter().take(4).any(|op| *op == Op::SetCapture(capture)))
    };
    stores(Op::Unary(UnaryOp::Not)) || (stores(Op::Bool(true)) && stores(Op::Bool(false)))
}
