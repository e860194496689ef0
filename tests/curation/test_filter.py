import time
from datetime import date

import pytest

from memvault import Filter, MemvaultError
from memvault.index.filter import EVERYTHING


@pytest.mark.parametrize(
    "keys",
    [
        {"since": "30d"},
        {"since": "2 weeks ago", "until": "tomorrow"},
        {"since": "2021/3/7"},
        {"since": date(2021, 3, 7)},
        {"tags": ("Auth",)},
        {"tags": "#auth, API"},
        {"tags": ["auth"]},
        {"types": "Decision"},
        {"scopes": ("Team",), "statuses": "Active"},
    ],
)
def test_a_filter_takes_values_as_people_write_them(project, keys):
    project.add("Long ago", created="2020-01-01", scope="private")
    recent = project.add("Lately", type="decision", tags=["auth", "api"])
    assert project.memories(Filter(**keys)) == [recent]
    assert list(filter(Filter(**keys).accepts, project.memories(EVERYTHING))) == [recent]
    assert [hit.memory.id for hit in project.search("lately long", Filter(**keys))] == [recent.id]


@pytest.mark.parametrize(
    "keys", [{"since": "last spring"}, {"types": ("decisions",)}, {"scopes": "all"}, {"until": "6m"}]
)
def test_a_value_that_cannot_be_understood_is_refused(project, keys):
    with pytest.raises(MemvaultError):
        project.memories(Filter(**keys))


def test_a_watchers_word_spares_only_the_files_that_nobody_touched(project, store):
    file = store.paths["team"] / project.add("First").path
    time.sleep(0.05)
    catalogue = store.catalogue
    file.write_text(file.read_text().replace("First", "Edited"))
    catalogue.refresh(edited={str(file.parent)})
    assert [memory.body for memory in catalogue.memories()] == ["Edited"]
    time.sleep(0.05)
    catalogue.refresh()
    file.unlink()
    catalogue.refresh(edited=set())
    assert catalogue.memories() == []
