"""Which project a folder belongs to, with real repositories."""

import pytest

from memvault import Project
from memvault.system import projects


def name_at(person, folder):
    record = projects.locate(person.home, folder)[0]
    return record and record.name


def add_submodule(person, parent, path, name="lib"):
    source = person.make_checkout(name)
    person.git(parent, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", source, path)
    person.git(parent, "commit", "--quiet", "--message", f"Add {name}")
    return parent / path


@pytest.fixture
def web(person, checkout):
    (checkout / "web" / "src").mkdir(parents=True)
    (checkout / "web" / "src" / "cart.js").write_text("export const hours = 1\n")
    person.git(checkout, "add", ".")
    person.git(checkout, "commit", "--quiet", "--message", "Add web")
    return checkout / "web"


def test_a_subfolder_becomes_a_project_and_the_rest_stays_bound(person, project, checkout, web):
    project.add("Carts expire hourly.")
    own = Project.init(web, "web")
    assert [name_at(person, folder) for folder in (checkout, web, web / "src")] == ["shop", "web", "web"]
    assert len(Project.open(checkout).memories()) == 1
    assert own.memories() == []
    assert Project.init(web / "src").name == "web"
    for found in (own, Project.open(web / "src"), Project.open(person.folder, "web"), Project.open(checkout, "web")):
        assert (found.store.checkout.root, found.store.checkout.folder) == (checkout, web)
        assert found.store.checkout.branch == "main"
    assert own.add("A cart lasts an hour.", cites=["web/src/cart.js:1"]).cites[0].commit


def test_a_subfolder_project_holds_in_every_worktree(person, project, checkout, web):
    Project.init(web, "web")
    person.git(checkout, "worktree", "add", "--quiet", "-b", "spike", other := person.folder / "spike")
    assert (name_at(person, other), name_at(person, other / "web" / "src")) == ("shop", "web")
    assert projects.locate(person.home, other / "web")[1].branch == "spike"


def test_a_subfolder_goes_back_to_the_project_around_it(person, project, checkout, web):
    Project.init(web, "web")
    Project.init(web, "shop")
    assert projects.named(person.home, "web").checkouts == ()
    assert projects.locate(person.home, web) == projects.locate(person.home, checkout)
    assert len(projects.named(person.home, "shop").checkouts) == 1


def test_a_second_clone_joins_a_subfolder_project_with_that_folder_only(person, project, checkout, web):
    Project.init(web, "web")
    person.git(person.folder, "clone", "--quiet", checkout, clone := person.folder / "clone")
    assert [record.name for record in Project.likely_projects(clone)] == ["shop"]
    Project.init(clone / "web", "web")
    assert (name_at(person, clone), name_at(person, clone / "web")) == (None, "web")


@pytest.mark.parametrize(("name", "at_top"), [(None, "shop"), ("store", "store"), ("web", None)])
def test_the_first_init_in_a_subfolder_binds_all_unless_it_names_that_folder(person, checkout, web, name, at_top):
    Project.init(web, name)
    assert (name_at(person, checkout), name_at(person, web)) == (at_top, name or "shop")


def test_a_folder_of_a_plain_project_can_be_a_project_too(person):
    (inner := person.folder / "notes" / "thesis").mkdir(parents=True)
    Project.init(inner.parent)
    Project.init(inner, "thesis")
    assert (name_at(person, inner.parent), name_at(person, inner)) == ("notes", "thesis")


def test_a_submodule_has_its_parents_memory_until_it_gets_its_own(person, project, checkout):
    lib = add_submodule(person, checkout, "vendor/my lib")
    inner = add_submodule(person, lib, "deps/zlib", "zlib")
    assert projects.locate(person.home, inner) == projects.locate(person.home, checkout)
    assert Project.init(lib).name == "shop"
    assert Project.init(lib, "lib").store.checkout.root == lib
    assert [name_at(person, folder) for folder in (checkout, lib, inner)] == ["shop", "lib", "lib"]
    assert projects.first_checkout(projects.named(person.home, "lib")).folder == lib


def test_a_repository_that_only_lies_in_the_checkout_is_not_the_project(person, project, checkout):
    add_submodule(person, checkout, "vendor/lib")
    person.git(checkout, "init", "--quiet", "scratch/other")
    assert name_at(person, checkout / "scratch" / "other") is None


def test_a_subfolder_project_imports_and_exports_its_own_rules(person, project, web):
    (web / "CLAUDE.md").write_text("Components are written in Svelte.")
    own = Project.init(web, "web")
    [(_, imported)] = own.exchange.import_(scope="team").memories
    assert imported.paths == ()
    own.add("Carts are kept in local storage.", paths=["web/src/*.js"])
    [rule] = own.exchange.compile("rules")
    assert rule.path.parent == web / ".claude" / "rules"
    assert '- "src/*.js"' in rule.path.read_text()
