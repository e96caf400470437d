//! Recognises the sessions of scripts, hooks and bots, which send one prompt again and again.

use std::collections::HashMap;

use super::Session;

/// So many sessions of one prompt, in one tool and project, whose titles agree in so many bytes, are automated. A person
/// retypes a short prompt, such as "commit this", but not a long one.
const FEWEST_REPEATS: usize = 3;
const SAME_START: usize = 60;

/// A shorter prompt is taken for a script's once it has been sent this often.
const MANY_REPEATS: usize = 20;

/// What automated sessions have in common: project, tool and the start of the title.
type Template<'a> = (Option<&'a str>, &'a str, &'a str);

fn template(session: &Session) -> Template<'_> {
    let title: &str = &session.title;
    (session.project_key.as_deref(), &session.tool, &title[..title.floor_char_boundary(SAME_START)])
}

pub(super) fn mark(sessions: &mut [Session]) {
    // A fork repeats its parent's prompt without anybody sending it again.
    let is_one_shot = |session: &&Session| session.prompts == 1 && session.parent.is_none();
    let mut repeats = HashMap::<_, usize>::new();
    sessions.iter().filter(is_one_shot).for_each(|session| *repeats.entry(template(session)).or_default() += 1);
    let is_automated = |session: &Session| {
        let fewest = if session.title.len() >= SAME_START { FEWEST_REPEATS } else { MANY_REPEATS };
        let assigns_role = session.calls == 0 && session.title.starts_with("You are ");
        is_one_shot(&session) && (assigns_role || repeats[&template(session)] >= fewest)
    };
    let marks: Vec<_> = sessions.iter().map(is_automated).collect();
    sessions.iter_mut().zip(marks).for_each(|(session, automated)| session.automated = automated);
}

/// The sessions without the automated ones that repeat an earlier one of the list, each with how many it stands for.
pub fn fold_automated<'a>(sessions: &[&'a Session]) -> Vec<(&'a Session, usize)> {
    let (mut folded, mut places) = (Vec::<(&Session, usize)>::new(), HashMap::new());
    for &session in sessions {
        let place =
            if session.automated { *places.entry(template(session)).or_insert(folded.len()) } else { folded.len() };
        match folded.get_mut(place) {
            Some((_, count)) => *count += 1,
            None => folded.push((session, 1)),
        }
    }
    folded
}
