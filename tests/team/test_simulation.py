from benchmarks.team_simulation import Simulation


def test_clones_that_work_at_random_converge_and_lose_nothing(tmp_path):
    simulation = Simulation(tmp_path / "simulation", seed=3, clones=3)
    for event in (simulation.pull_request, simulation.forced_push, simulation.rename_branch):
        for _ in range(20):
            simulation.step()
        event(simulation.project)
    outcome = simulation.outcome()
    assert not any(outcome["faults"].values()), outcome
