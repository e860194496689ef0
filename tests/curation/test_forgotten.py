import json

import pytest

from memvault.vault.curation.forgotten import ForgottenMarks

# What version 0.1.0 wrote into forgotten.json for each text.
MARKS = {
    "We've moved to pnpm instead of npm, because it's 1,000 times quicker.": "58205c357e96cbcc",
    "提交之前不一定要运行测试，端口是８０８０。": "2bd5e2deafcb91b4",
    "The table `users` is served on localhost:8080 by service A; do not always pass --force": "8a8434c0ccff9152",
    "Make sure to rebase prior to merging in this repo. Colours are organised by Dana": "3760c9c49c32a285",
}


@pytest.mark.parametrize(("text", "mark"), MARKS.items())
def test_what_an_earlier_version_forgot_stays_forgotten(store, text, mark):
    store.state.mkdir(exist_ok=True)
    (store.state / "forgotten.json").write_text(json.dumps({mark: "2026-05-01T00:00:00Z"}))
    assert ForgottenMarks(store).when(text) == "2026-05-01T00:00:00Z"
    assert ForgottenMarks(store).when("Something else entirely") == ""
