from memvault.keep.copies import copies_of
from memvault.memory.record import Memory
from memvault.upkeep.facade import Upkeep


def test_only_the_backups_that_hold_a_memory_are_named(project, store):
    project.add("Prices are integer cents")
    project.upkeep.backup()
    mistake = project.add("The office door opens with the usual knock")
    holding = project.upkeep.backup().path
    project.forget(mistake.id)
    in_history = project.upkeep.backup().path
    (holding.parent / "damaged.tar.gz").write_bytes(holding.read_bytes()[:200])
    named = copies_of(store, [mistake])
    assert len(named) == 2
    assert all(any(str(path) in line for line in named) for path in (holding, in_history))


def test_a_replaced_project_is_named(project, store, tmp_path):
    project.upkeep.backup(tmp_path / "before.tar.gz")
    mistake = project.add("The office door opens with the usual knock")
    store.close()
    aside = Upkeep.restore(tmp_path / "before.tar.gz", home=store.home, replace=True).replaced
    assert copies_of(store, [mistake]) == [f"{aside.parent}, which `restore --force` put aside: delete that folder"]


def test_digests_and_exported_rules_are_named(project, store):
    with store.vault("private").change("Long ago") as change:
        handoff = change.add(Memory(type="summary", title="Hand-off: locks", body="We knock.", created="2020-01-01"))
    rule = project.add("Ask @reception for\nthe office door code")
    (fold,) = project.upkeep.compact()
    (exported,) = project.exchange.compile("rules")
    assert copies_of(store, [handoff]) == [f"the digest {fold.digest.id}: purge that too"]
    assert copies_of(store, [rule]) == [f"{exported.path}: export again, or take it out"]


def test_a_purge_says_where_the_text_still_is(cli, project):
    mistake = project.add("The office door opens with the usual knock")
    backup = project.upkeep.backup().path
    assert f"still in the backup {backup}" in cli("forget", mistake.id, "--purge", "--yes", code=1).err
    assert copies_of(project.store, [mistake]) == [f"the backup {backup}: delete it, and make a new one"]
    backup.unlink()
    project.upkeep.backup()
    assert copies_of(project.store, [mistake]) == []
