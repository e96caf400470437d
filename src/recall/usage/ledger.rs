//! Reads the calls that count for a session, and prices them. A call that forks copied counts for the original.

use std::collections::HashMap;

use schema::SessionNumber;

use super::prices::Prices;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session, Spend};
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
    /// By the number of the session that pays for them: itself, its subagents and its approval reviews.
    members: HashMap<SessionNumber, Vec<&'a Session>>,
}

impl<'a> Ledger<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog) -> Self {
        let mut members = HashMap::<_, Vec<_>>::new();
        for session in &catalog.sessions {
            let payer =
                catalog.lineage(session).find(|above| !above.is_delegated()).or(catalog.lineage(session).last());
            members.entry(payer.unwrap_or(session).number).or_default().push(session);
        }
        Self { archive, catalog, prices: Prices::new(&archive.settings.config.prices), members }
    }

    /// The top-level sessions, and the subagents whose parent is not archived. Newest first.
    pub fn payers(&self) -> Vec<&'a Session> {
        self.catalog.sessions.iter().filter(|session| self.members.contains_key(&session.number)).collect()
    }

    /// The calls of a session and its subagents, or of one subagent. `None` if their logs count no tokens.
    pub fn calls(&mut self, session: &'a Session) -> Result<Option<Vec<Call<'a>>>> {
        let (catalog, mut calls) = (self.catalog, None::<Vec<_>>);
        for &member in self.members.get(&session.number).map_or(&[session][..], Vec::as_slice) {
            let is_older = |other: &SessionNumber| {
                catalog.by_number(*other).is_some_and(|other| catalog.age(other) < catalog.age(member))
            };
            for (row, holders) in usage::read(&self.archive.db, self.archive.row_masker()?, member.number)? {
                let own = (!holders.iter().any(is_older)).then(|| Call {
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
