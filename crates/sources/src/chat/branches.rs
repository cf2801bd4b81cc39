//! Finding the branch of a conversation that its user kept. Editing or regenerating a turn starts
//! a new branch, and the export holds the old one too.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use kith_domain::Instant;
use serde_json::Value;

use super::fields::Times;

/// The turns of the branch that ChatGPT last showed, oldest first. A ChatGPT conversation is a
/// tree, whose other branches hold turns that were edited or regenerated.
pub fn current_branch(conversation: &Value) -> Vec<&Value> {
    let nodes = &conversation["mapping"];
    let all = || nodes.as_object().into_iter().flat_map(|nodes| nodes.values());
    let creation_order =
        |node: &&Value| node["message"]["create_time"].as_f64().unwrap_or(0.0).to_bits();
    let last = conversation["current_node"]
        .as_str()
        .and_then(|id| nodes.get(id))
        .or_else(|| all().max_by_key(creation_order));
    let ancestors = std::iter::successors(last, |node| nodes.get(node["parent"].as_str()?));
    // The limit ends the walk if the parents form a circle.
    let mut turns: Vec<&Value> = ancestors
        .take(all().count())
        .map(|node| &node["message"])
        .filter(|turn| turn.is_object())
        .collect();
    turns.reverse();
    turns
}

/// The indices of the turns of a Claude conversation that were replaced, or that follow one which
/// was. A turn that cannot be shown to be on such a branch is kept.
pub fn abandoned_turns(conversation: &Value) -> HashSet<usize> {
    let turns = conversation["chat_messages"].as_array().map_or(&[][..], Vec::as_slice);
    let id_of = |index: usize| turns[index]["uuid"].as_str();
    let parent_of = |index: usize| turns[index]["parent_message_uuid"].as_str();
    let indices = 0..turns.len();
    let by_id: HashMap<&str, usize> =
        indices.clone().filter_map(|index| Some((id_of(index)?, index))).collect();
    let children =
        indices.clone().filter_map(|index| Some((parent_of(index)?, index))).into_group_map();
    let children_of = |id: Option<&str>| id.and_then(|id| children.get(id)).into_iter().flatten();
    let index_of = |id: Option<&str>| by_id.get(id?).copied();
    let far_future = Instant(i64::MAX / 2);
    let newest = indices.max_by_key(|index| Times::of(&turns[*index], far_future).sent);
    let last = index_of(conversation["current_leaf_message_uuid"].as_str()).or(newest);
    // The limit ends the walk if the parents form a circle.
    let ancestors = std::iter::successors(last, |index| index_of(parent_of(*index)));
    let kept: HashSet<usize> = ancestors.take(turns.len()).collect();
    let mut waiting = kept.iter().flat_map(|index| children_of(parent_of(*index))).collect_vec();
    let mut abandoned = HashSet::new();
    while let Some(&index) = waiting.pop() {
        if !kept.contains(&index) && abandoned.insert(index) {
            waiting.extend(children_of(id_of(index)));
        }
    }
    abandoned
}
