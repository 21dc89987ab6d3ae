//! The iteration protocols, with short cuts for arrays and a rule for data of unknown length.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Abort, Attributes, Completion, Flags, Key, Kind, ObjId, Object, Slot, Types, Value, Vm, Yields, name};
use crate::builtins::id;
use crate::bytecode::Op;

#[derive(Clone, Hash)]
pub enum IteratorRecord {
    Array {
        array: ObjId,
        next: u32,
    },
    Keys {
        object: ObjId,
        keys: Rc<[Key]>,
        next: u32,
    },
    Protocol {
        iterator: Value,
        next: Value,
    },
    /// A sampled array's elements, in which an unknown stands for any number of them; or only such an unknown.
    Vague {
        samples: Rc<[Value]>,
        next: u32,
    },
    Done,
}

impl Vm<'_> {
    pub(super) fn step_iteration(&mut self, op: Op) -> Completion<()> {
        let operand = self.pop();
        let result = match op {
            Op::GetIterator => Some(self.iterator_record(operand)?.into()),
            Op::GetAsyncIterator => Some(self.async_iterator_record(operand)?.into()),
            Op::GetKeyIterator => {
                let record = self.key_record(operand)?;
                Some(self.new_record(record).into())
            }
            Op::IterStep(_) => self.next_item(Self::made(operand)?)?,
            Op::IterRest => {
                let rest = self.new_array(Vec::new());
                self.drain_into(rest, Self::made(operand)?)?;
                Some(rest.into())
            }
            Op::IterNextAsync => {
                let (iterator, next) = self.protocol_of(Self::made(operand)?)?;
                Some(self.call(next, iterator, &[])?)
            }
            Op::IterUnpack(_) => {
                let record = Self::made(self.pop())?;
                if let IteratorRecord::Protocol { iterator, .. } = self.record(record) {
                    self.follow_generator(iterator);
                }
                self.unpack(record, Ok(operand))?
            }
            Op::IterClose { quiet } => return self.close_record(Self::made(operand)?, quiet),
            Op::IterReturnAsync(_) => self.call_return(Self::made(operand)?)?,
            _ => {
                let (iterator, next) = self.protocol_of(Self::made(operand)?)?;
                self.push(next);
                Some(iterator)
            }
        };
        match (result, op) {
            (Some(value), _) => self.push(value),
            (None, Op::IterStep(exit) | Op::IterUnpack(exit) | Op::IterReturnAsync(exit)) => self.jump_if(true, exit),
            (None, _) => {}
        }
        Ok(())
    }

    fn new_record(&mut self, record: IteratorRecord) -> ObjId {
        self.alloc(None, Kind::Iterator(record))
    }

    fn record(&self, id: ObjId) -> IteratorRecord {
        if let Kind::Iterator(record) = &self.object(id).kind { record.clone() } else { IteratorRecord::Done }
    }

    fn update_record(&mut self, id: ObjId, record: IteratorRecord) {
        self.object_mut(id).kind = Kind::Iterator(record);
    }

    fn vague_record(&mut self, types: Types) -> IteratorRecord {
        IteratorRecord::Vague { samples: [self.unknown(types)].into(), next: 0 }
    }

    fn iterator_record(&mut self, iterable: Value) -> Completion<ObjId> {
        let object = iterable.as_object().map(|id| self.object(id));
        let record = match object {
            Some(Object { kind: Kind::Array(items), flags, .. })
                if flags.contains(Flags::SAMPLED) && !flags.contains(Flags::OPEN) =>
            {
                IteratorRecord::Vague { samples: items.as_slice().into(), next: 0 }
            }
            _ if iterable.is_nullish() => return Err(self.type_error()),
            _ => match self.get(iterable, Key::Symbol(id::SYMBOL_ITERATOR))? {
                Value::Unknown(_) => {
                    self.lose_items_left_in(iterable)?;
                    self.vague_record(Types::ANY)
                }
                Value::Undefined | Value::Object(id::ARRAY_VALUES) if self.is_partly_known(iterable) => {
                    self.lose_items_left_in(iterable)?;
                    self.vague_record(Types::ANY)
                }
                Value::Object(id::ARRAY_VALUES) if self.is_plain_iteration(iterable) => {
                    IteratorRecord::Array { array: Self::made(iterable)?, next: 0 }
                }
                method => self.protocol_record(method, iterable)?,
            },
        };
        Ok(self.new_record(record))
    }

    fn is_plain_iteration(&self, iterable: Value) -> bool {
        let next = self.object(id::ARRAY_ITERATOR_PROTO).properties.get(name::NEXT);
        matches!(self.kind_of(iterable), Some(Kind::Array(_)))
            && next.is_some_and(|next| matches!(next.slot, Slot::Data(Value::Object(id::ARRAY_ITERATOR_NEXT))))
    }

    fn protocol_record(&mut self, method: Value, iterable: Value) -> Completion<IteratorRecord> {
        match self.call(method, iterable, &[])? {
            Value::Unknown(_) => Ok(self.vague_record(Types::ANY)),
            iterator @ Value::Object(_) => {
                Ok(IteratorRecord::Protocol { iterator, next: self.get(iterator, name::NEXT)? })
            }
            _ => Err(self.type_error()),
        }
    }

    fn async_iterator_record(&mut self, iterable: Value) -> Completion<ObjId> {
        let method = self.get(iterable, Key::Symbol(id::SYMBOL_ASYNC_ITERATOR))?;
        let record = if method.is_nullish() {
            let sync = self.iterator_record(iterable)?;
            let (iterator, next) = self.protocol_of(sync)?;
            let wrap = self.get_named(id::INTRINSICS.into(), "$asyncFromSync")?;
            let iterator = self.call(wrap, Value::Undefined, &[iterator, next])?;
            IteratorRecord::Protocol { iterator, next: self.get(iterator, name::NEXT)? }
        } else {
            self.protocol_record(method, iterable)?
        };
        Ok(self.new_record(record))
    }

    /// The iterator and its `next` method, made real where the record took a short cut.
    fn protocol_of(&mut self, record: ObjId) -> Completion<(Value, Value)> {
        Ok(match self.record(record) {
            IteratorRecord::Protocol { iterator, next } => (iterator, next),
            IteratorRecord::Array { array, next } => {
                let kind = Kind::ArrayIterator { source: array.into(), next, yields: Yields::Values };
                (self.alloc(Some(id::ARRAY_ITERATOR_PROTO), kind).into(), id::ARRAY_ITERATOR_NEXT.into())
            }
            other => {
                if let IteratorRecord::Vague { samples, .. } = other {
                    samples.iter().try_for_each(|&sample| self.lose_track(sample))?;
                }
                (self.unknown(Types::OBJECT), self.unknown(Types::FUNCTION))
            }
        })
    }

    fn key_record(&mut self, value: Value) -> Completion<IteratorRecord> {
        if value.is_nullish() {
            return Ok(IteratorRecord::Done);
        }
        let record = self.to_object(value).and_then(|object| {
            let (mut seen, mut keys) = (FxHashSet::default(), Vec::new());
            let mut next = Some(object);
            while let Some(holder) = next {
                for key in self.own_keys(holder)? {
                    if matches!(key, Key::Symbol(_)) || !seen.insert(key) {
                        continue;
                    }
                    let listed = match self.stored_property(holder, key)? {
                        Some(property) => property.attributes.contains(Attributes::ENUMERABLE),
                        None => self.is_enumerable(holder, key)?,
                    };
                    keys.extend(listed.then_some(key));
                }
                next = self.prototype_of(holder)?;
            }
            Ok(IteratorRecord::Keys { object, keys: keys.into(), next: 0 })
        });
        if matches!(record, Err(Abort::Unknown)) { Ok(self.vague_record(Types::STRING)) } else { record }
    }

    fn next_item(&mut self, id: ObjId) -> Completion<Option<Value>> {
        loop {
            self.charge(1)?;
            match self.record(id) {
                IteratorRecord::Array { array, next } => match &self.object(array).kind {
                    _ if self.object(array).is_vague() => {
                        let record = self.vague_record(Types::ANY);
                        self.update_record(id, record);
                    }
                    Kind::Array(items) if (next as usize) < items.len() => {
                        self.update_record(id, IteratorRecord::Array { array, next: next + 1 });
                        return self.get(array.into(), Key::Index(next)).map(Some);
                    }
                    _ => break,
                },
                IteratorRecord::Keys { object, keys, next } => {
                    let Some(&key) = keys.get(next as usize) else { break };
                    self.update_record(id, IteratorRecord::Keys { object, keys, next: next + 1 });
                    if self.object(object).is_vague() || self.has(object, key)? {
                        return Ok(Some(self.key_value(key)));
                    }
                }
                IteratorRecord::Protocol { iterator, next } => {
                    let result = self.call(next, iterator, &[]);
                    return self.unpack(id, result);
                }
                IteratorRecord::Vague { samples, next } => {
                    let Some(&sample) = samples.get(next as usize) else { break };
                    if sample.is_unknown() && self.unknown_data_goes_on()? {
                        return Ok(Some(self.unknown(self.types_of(sample))));
                    }
                    self.update_record(id, IteratorRecord::Vague { samples, next: next + 1 });
                    if !sample.is_unknown() {
                        self.consult_unknown(false);
                        return Ok(Some(sample));
                    }
                }
                IteratorRecord::Done => return Ok(None),
            }
        }
        self.update_record(id, IteratorRecord::Done);
        Ok(None)
    }

    fn unknown_data_goes_on(&mut self) -> Completion<bool> {
        let frame = self.frame();
        let in_loop = frame.code.function().loops.iter().any(|each| each.test.contains(&frame.current()));
        // A pattern needs no fork: a missing item is `undefined`, which an unknown covers.
        if in_loop { self.has_another_item() } else { Ok(true) }
    }

    fn unpack(&mut self, record: ObjId, result: Completion) -> Completion<Option<Value>> {
        let item = result.and_then(|result| match result {
            Value::Unknown(_) => Ok(self.has_another_item()?.then(|| self.unknown(Types::ANY))),
            Value::Object(_) => {
                let done = self.get(result, name::DONE)?;
                if self.truthy(done)? { Ok(None) } else { self.get(result, name::VALUE).map(Some) }
            }
            _ => Err(self.type_error()),
        });
        if !matches!(item, Ok(Some(_))) {
            self.update_record(record, IteratorRecord::Done);
        }
        item
    }

    fn call_return(&mut self, record: ObjId) -> Completion<Option<Value>> {
        let IteratorRecord::Protocol { iterator, .. } = self.record(record) else { return Ok(None) };
        self.update_record(record, IteratorRecord::Done);
        match self.get(iterator, name::RETURN)? {
            method if method.is_nullish() => Ok(None),
            method => self.call(method, iterator, &[]).map(Some),
        }
    }

    fn close_record(&mut self, record: ObjId, quiet: bool) -> Completion<()> {
        let thrown_at = self.thrown_at;
        match self.call_return(record) {
            Err(Abort::Throw) if quiet => self.thrown_at = thrown_at,
            Ok(Some(result)) if !quiet && !self.may_be_object(result) => return Err(self.type_error()),
            result => drop(result?),
        }
        Ok(())
    }

    /// Visits each item, closing the iterator if `visit` throws. Data of unknown length gives `Abort::Unknown`.
    pub fn iterate(
        &mut self,
        iterable: Value,
        mut visit: impl FnMut(&mut Self, Value) -> Completion<()>,
    ) -> Completion<()> {
        let record = self.iterator_record(iterable)?;
        while !matches!(self.record(record), IteratorRecord::Vague { .. }) {
            let Some(item) = self.next_item(record)? else { return Ok(()) };
            if let Err(abort) = visit(self, item) {
                let error = self.catch(abort)?;
                self.close_record(record, true)?;
                return Err(self.rethrow(error));
            }
        }
        Err(Abort::Unknown)
    }

    pub(super) fn spread_into(&mut self, array: ObjId, iterable: Value) -> Completion<()> {
        let record = self.iterator_record(iterable)?;
        self.drain_into(array, record)
    }

    fn drain_into(&mut self, array: ObjId, record: ObjId) -> Completion<()> {
        if let IteratorRecord::Vague { samples, .. } = self.record(record) {
            self.update_record(record, IteratorRecord::Done);
            self.object_mut(array).flags |= Flags::SAMPLED;
            return samples.iter().try_for_each(|&sample| self.append(array, sample));
        }
        while let Some(item) = self.next_item(record)? {
            self.append(array, item)?;
        }
        Ok(())
    }
}
