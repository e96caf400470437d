//! Picks the conversation out of a Devin session's nodes. They form a forest: each rebuild of the context copies the
//! messages into a new tree, and subagents and the summarizer have trees of their own.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::Value;

use crate::json::Lenient;

pub struct Message<'a> {
    pub id: String,
    /// The latest copy.
    pub body: &'a Value,
    /// The subagent whose message this is.
    pub agent: Option<&'a str>,
    pub from_compaction: bool,
}

pub struct Forest<'a> {
    nodes: BTreeMap<i64, &'a Value>,
}

impl<'a> Forest<'a> {
    pub fn new(lines: &'a [Value]) -> Self {
        Self { nodes: lines.iter().filter_map(|line| Some((line["node"].as_i64()?, line))).collect() }
    }

    /// Each message once, in the order in which they were first written. `subagents` are heads known beforehand; the
    /// others are named by the results that report them.
    pub fn messages(&self, head: Option<i64>, subagents: impl Iterator<Item = (&'a str, i64)>) -> Vec<Message<'a>> {
        let head = head.filter(|head| self.nodes.contains_key(head)).or(self.nodes.keys().next_back().copied());
        let mut heads: VecDeque<_> = head.map(|head| (None, head)).into_iter().collect();
        heads.extend(subagents.map(|(agent, head)| (Some(agent), head)));
        let (mut visited, mut owners) = (HashSet::new(), HashMap::new());
        while let Some((agent, head)) = heads.pop_front() {
            for number in self.history(head, &mut visited) {
                owners.entry(self.id(number)).or_insert(agent);
                let extensions = &self.body(number)["metadata"]["extensions"];
                let reported = extensions["subagent/agent_id"].as_str().map(Some);
                heads.extend(reported.zip(extensions["subagent/chain_node_id"].as_i64()));
            }
        }

        let latest: HashMap<_, _> = self.nodes.keys().map(|&number| (self.id(number), number)).collect();
        let message = |(&number, node): (&i64, &&Value)| {
            let id = self.id(number);
            let agent = owners.remove(&id).filter(|_| node["metadata"]["is_system_prefix"] != true)?;
            let from_compaction = node["metadata"]["summarized_from"].is_number();
            Some(Message { body: self.body(latest[&id]), id, agent, from_compaction })
        };
        self.nodes.iter().filter_map(message).collect()
    }

    /// The nodes that lead to `head`, with those that a compaction replaced. Each is visited once, so cycles end.
    fn history(&self, head: i64, visited: &mut HashSet<i64>) -> Vec<i64> {
        let (mut found, mut pending) = (Vec::new(), vec![head]);
        while let Some(number) = pending.pop() {
            let Some(node) = self.nodes.get(&number).filter(|_| visited.insert(number)) else { continue };
            let originals = node["metadata"]["extensions"]["compact/prior_node_ids"].items();
            let earlier = [&node["parent"], &node["metadata"]["summarized_from"]].into_iter().chain(originals);
            pending.extend(earlier.filter_map(Value::as_i64));
            found.push(number);
        }
        found
    }

    fn body(&self, number: i64) -> &'a Value {
        let node = self.nodes[&number];
        &node["same_as"].as_i64().and_then(|first| self.nodes.get(&first).copied()).unwrap_or(node)["message"]
    }

    fn id(&self, number: i64) -> String {
        self.body(number).first_of(&["message_id"]).map_or_else(|| format!("node {number}"), str::to_owned)
    }
}
