//! Transactions: edits that apply whole or not at all, and the changes that they leave.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::document::{Origin, Record};
use crate::{Document, Object, ObjectId};

/// All that an object holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub type_name: String,
    pub values: Vec<String>,
}

/// What a transaction did to one object. `None` is an object that is not there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: ObjectId,
    pub before: Option<Row>,
    pub after: Option<Row>,
}

/// The transactions under way, the innermost last.
#[derive(Clone, Default)]
pub(crate) struct History(Vec<Savepoint>);

#[derive(Clone, Default)]
struct Savepoint {
    record_count: usize,
    touched: HashSet<ObjectId>,
    /// Each touched record as it was at the start.
    earlier: Vec<(ObjectId, Record)>,
}

impl Document {
    /// Runs `edit`. If it fails, the document is as it was, down to its bytes. Transactions nest.
    pub fn transact<T, E>(&mut self, edit: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        self.history.0.push(Savepoint { record_count: self.records.len(), ..Savepoint::default() });
        let result = edit(self);
        self.end_transaction(result.is_ok());
        result
    }

    fn end_transaction(&mut self, is_kept: bool) {
        let Some(ended) = self.history.0.pop() else { return };
        if !is_kept {
            ended.earlier.into_iter().for_each(|(id, record)| self.swap(id, record));
            self.records.truncate(ended.record_count);
        } else if let Some(outer) = self.history.0.last_mut() {
            let earlier = ended.earlier.into_iter();
            outer.earlier.extend(earlier.filter(|(id, _)| outer.touched.insert(*id)));
        }
    }

    fn earlier(&self) -> &[(ObjectId, Record)] {
        self.history.0.last().map_or(&[], |open| &open.earlier)
    }

    /// What the innermost transaction has added, set or removed so far.
    pub fn touched(&self) -> impl Iterator<Item = Object<'_>> {
        self.earlier().iter().map(|(id, _)| self.object(*id))
    }

    /// What the innermost transaction has changed so far.
    pub fn changes(&self) -> Vec<Change> {
        let change =
            |&(id, ref record)| Change { id, before: self.row_of(id, record), after: self.row(id) };
        self.earlier().iter().map(change).filter(|it| it.before != it.after).collect()
    }

    /// Call it before any change to a record.
    pub(crate) fn remember(&mut self, id: ObjectId) {
        if let Some(open) = self.history.0.last_mut()
            && open.touched.insert(id)
        {
            open.earlier.push((id, self.records[id.0 as usize].clone()));
        }
    }

    pub fn row(&self, id: ObjectId) -> Option<Row> {
        self.row_of(id, self.records.get(id.0 as usize)?)
    }

    /// An object's spans stay the same through all its edits, so they serve its earlier records too.
    fn row_of(&self, id: ObjectId, record: &Record) -> Option<Row> {
        let object = self.object(id);
        let as_read = || object.spans().iter().map(|span| object.read(span).into()).collect();
        (!record.removed).then(|| Row {
            type_name: self.kinds[record.kind as usize].name.clone(),
            values: record.own.clone().unwrap_or_else(as_read),
        })
    }

    /// Puts an object into a state that a [`Change`] recorded: to replay the change, or to undo it.
    pub fn restore(&mut self, id: ObjectId, row: Option<Row>) {
        let Some(Row { type_name, values }) = row else {
            return self.get(id).map(|_| id).into_iter().for_each(|id| self.remove(id));
        };
        let kind = self.kind_number(type_name.as_bytes());
        while self.records.len() <= id.0 as usize {
            self.push(Record { removed: true, ..Record::new(kind, Origin::Added, None) });
        }
        self.store(id, kind, values);
    }
}
