from faceup.training import run, settings_for, train


def test_a_run_gives_freed_memory_back_as_it_goes(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(run, "TIDY_SECONDS", 1e-6)
    monkeypatch.setattr(run, "give_back_freed_memory", lambda: calls.append(1))
    small = {"steps": 3000, "checks": 1, "check_games": 2, "td": {"shard_steps": 500}}
    train(settings_for("13", None, small), tmp_path)
    assert len(calls) > 3
