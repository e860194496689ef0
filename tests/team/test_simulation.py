from benchmarks.team_simulation import simulate


def test_clones_that_work_at_random_converge_and_lose_nothing(tmp_path):
    outcome = simulate(tmp_path / "simulation", seed=3, clones=3, steps=70)
    assert not any(outcome["faults"].values()), outcome
    assert outcome["disagreements"]
    assert outcome["steps"].keys() >= {"pull_request", "forced_push", "rename_branch"}
