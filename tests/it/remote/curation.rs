//! Curation on several machines.

use super::machines::Target;
use crate::curate::{CENTS, Request, SHOP, curated, first_session, keep_the_rule};

#[test]
fn curation_and_its_undoing_travel_and_go_with_a_forgotten_session() {
    let target = Target::folder();
    let [laptop, desktop] = target.machines(["laptop", "desktop"]);
    let send = |from: &super::machines::Machine, to: &super::machines::Machine| (from.push(), to.pull());
    laptop.save(&first_session());
    keep_the_rule(&laptop);
    send(&laptop, &desktop);
    assert_eq!((curated(&desktop), Request::next(&desktop).0), (vec![CENTS.to_owned()], String::new()));

    desktop.run(&["curate", "--project", SHOP, "--undo"]);
    send(&desktop, &laptop);
    assert!(curated(&laptop).is_empty());

    // Both curate the same session before they hear of each other.
    keep_the_rule(&laptop);
    keep_the_rule(&desktop);
    send(&desktop, &laptop);
    assert_eq!(curated(&laptop), [CENTS]);

    laptop.run(&["forget", "00000001", "--yes"]);
    send(&laptop, &desktop);
    desktop.push();
    assert!(curated(&desktop).is_empty() && !target.plain_text(&laptop).contains("whole cents"));
}
