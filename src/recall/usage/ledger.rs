//! Reads the calls that count for a session, and prices them. A call that forks copied counts for the original.

use std::collections::{HashMap, HashSet};

use schema::SessionNumber;

use super::prices::Prices;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session, Spend, sort_newest_first};
use crate::store::usage::{self, UsageRow};

pub struct Call<'a> {
    /// The session or subagent that made it.
    pub session: &'a Session,
    pub row: UsageRow,
    pub cost: Option<f64>,
}

pub struct Ledger<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    prices: Prices<'a>,
}

impl<'a> Ledger<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog) -> Self {
        Self { archive, catalog, prices: Prices::new(&archive.settings.config.prices) }
    }

    /// The session that pays for this one: itself, or the one whose subagent or approval review it is.
    fn payer(&self, session: &'a Session) -> SessionNumber {
        let above = || self.catalog.lineage(session);
        above().find(|above| !above.is_delegated()).or_else(|| above().last()).unwrap_or(session).number
    }

    /// The top-level sessions, and the subagents whose parent is not archived. Newest first.
    pub fn payers(&self) -> Result<Vec<&'a Session>> {
        let mut all = self.catalog.all(self.archive)?;
        let payers: HashSet<_> = all.iter().map(|session| self.payer(session)).collect();
        all.retain(|session| payers.contains(&session.number));
        Ok(all)
    }

    /// The calls of a session and its subagents, or of one subagent. `None` if their logs count no tokens.
    pub fn calls(&mut self, session: &'a Session) -> Result<Option<Vec<Call<'a>>>> {
        let (catalog, mut calls) = (self.catalog, None::<Vec<_>>);
        let mut members = catalog.family(session);
        members.retain(|member| member.number == session.number || self.payer(member) == session.number);
        sort_newest_first(&mut members);
        for member in members {
            let is_older = |other: &&Session| catalog.age(other) < catalog.age(member);
            for (row, holders) in usage::read(&self.archive.db, self.archive.row_masker()?, member.number)? {
                let own = (!catalog.load(self.archive, holders)?.iter().any(is_older)).then(|| Call {
                    session: member,
                    cost: self.prices.cost(&row),
                    row,
                });
                calls.get_or_insert_default().extend(own);
            }
        }
        Ok(calls)
    }

    /// The session with its model and cost.
    pub fn priced(&mut self, session: &'a Session) -> Result<Session> {
        let (calls, mut output) = (self.calls(session)?.unwrap_or_default(), HashMap::<_, u64>::new());
        for call in &calls {
            *output.entry(call.row.model.as_deref()).or_default() += call.row.tokens.output;
        }
        let model = output.into_iter().max_by_key(|(model, output)| (*output, *model)).and_then(|(model, _)| model);
        let cost = calls.iter().filter_map(|call| call.cost).reduce(|sum, cost| sum + cost).map(super::rounded);
        let mut session = session.clone();
        session.spend = Some(Spend { model: model.map(str::to_owned), cost });
        Ok(session)
    }
}
