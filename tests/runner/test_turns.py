"""Several targets at one timed case, and how many processes a case gets."""

import json
from itertools import groupby

import pytest

from double.rig import COPY, REGISTER, verdicts
from pinspec.cases.selection import find_cases
from pinspec.cli.waiting import in_words
from pinspec.errors import TargetError
from pinspec.lowering.jobs import lower_case
from pinspec.lowering.site import Site
from pinspec.results.verdicts import judge
from pinspec.runner import pool
from pinspec.runner.engine import Refused
from pinspec.runner.forecast import Forecast
from pinspec.runner.timing import doubts

THRICE = COPY.replace("processes: 2", "processes: 3")
LARGE = """
    matrix: {size: [2MiB, 4MiB], to: [device, host]}
    buffers:
      host: {allocation: host_alloc, size: $size}
      device: {allocation: device, size: $size}
    steps:
      - measure:
          - {copy: host, to: device, async: true, when: {to: device}}
          - {copy: device, to: host, async: true, when: {to: host}}
        processes: 1
        repeat: 1
"""


def run_both(rig, settings=None, **options):
    rig.double(**{"free": 64 << 30} | (settings or {}))
    list(rig.events(runtime=[rig.runtime, rig.add_runtime("13.0.2")], **options))
    return rig.runs()


def switches(rig, call):
    """How often the process that makes this call changes."""
    lines = (line.split() for line in (rig.folder / "calls.log").read_text().splitlines())
    return len(list(groupby(pid for pid, name in lines if name == call))) - 1


@pytest.mark.parametrize(("elapsed", "processes"), [([1, 1.02], 2), ([1, 1.05], 3)])
def test_a_third_process_runs_only_if_the_first_two_differ(rig, elapsed, processes):
    rig.spec("a", THRICE)
    rig.double(elapsed={"13.0.1": elapsed})
    timing = rig.run().cases["a"].timing
    assert (len(timing.samples), timing.turns) == (processes, "")
    assert all(seconds > 0 for seconds in timing.controls)


@pytest.mark.parametrize("allocation", ["host_alloc", "malloc"])
def test_two_targets_take_turns_sample_by_sample(rig, allocation):
    rig.spec("a", COPY.replace("host_alloc", allocation))
    rig.spec("b", REGISTER)
    runs = run_both(rig)
    first, second = (run.cases["a"].timing for run in runs)
    assert all(run.complete and set(verdicts(run).values()) == {"pass"} and len(run.cases) == 4 for run in runs)
    assert first.turns and first.turns == second.turns
    assert list(map(len, first.samples)) == list(map(len, second.samples))
    assert switches(rig, "cudaMemcpyAsync") >= 2 * sum(map(len, first.samples))


@pytest.mark.parametrize(
    ("elapsed", "processes", "status"),
    [([1.01], 2, 0), ([1.08], 5, 1), ([1.08, 1.08, 1, 1, 1, 1, 1], 7, 0), ([1.04], 9, 0)],
)
def test_targets_that_seem_to_differ_get_more_processes_until_that_is_decided(rig, elapsed, processes, status):
    rig.spec("a", THRICE)
    runs = run_both(rig, {"elapsed": {"13.0.1": [1], "13.0.2": elapsed}})
    assert [len(run.cases["a"].timing.samples) for run in runs] == [processes] * 2
    assert rig.command("compare", *(run.path for run in runs)).returncode == status


def catalogue_job(name):
    (case,) = find_cases([f"throughput/{name}"])
    return lower_case(case, Site())


STALL = "other-process-stall[call=launch,other_process=mmap]"


@pytest.mark.parametrize(
    ("name", "processes", "again"),
    [
        (STALL, [[459, 1775, 556]], True),
        (STALL, [[153, 116, 197]], False),
        (STALL, [[459, 1775, 556], [140, 900, 150]], False),
        ("pool[allocation=mmap]", [[459, 1775, 556]], False),
    ],
)
def test_a_lone_process_whose_stalls_are_erratic_gets_a_second(name, processes, again):
    assert doubts.is_erratic(catalogue_job(name), processes) == again


@pytest.mark.parametrize(
    ("name", "costly"),
    [
        (STALL, True),
        ("pool[allocation=mmap]", True),
        ("gigabyte[allocation=host_alloc,to=host]", False),
        ("query-cost[query=flags]", False),
    ],
)
def test_a_costly_case_is_timed_again_only_for_a_larger_difference(name, costly):
    def differ(ratio):
        return doubts.differ_from_each_other({catalogue_job(name): [[1] * 3], catalogue_job(name): [[ratio] * 3]})

    assert [differ(ratio) for ratio in (1.02, 1.08, 1.15)] == [False, not costly, True]


@pytest.mark.parametrize("fault", ["crash", "fail", "hang"])
@pytest.mark.parametrize("nth", [1, 4])
def test_a_target_that_breaks_down_in_its_turn_costs_the_other_nothing(rig, fault, nth):
    rig.spec("a", COPY)
    settings = {fault: "cudaMemcpyAsync", "nth": nth, "once": rig.folder / "once"}
    runs = run_both(rig, settings | {"elapsed": {"13.0.1": [1], "13.0.2": [1]}}, timeout=3)
    broken, sound = sorted((run.cases["a"] for run in runs), key=lambda case: not case.first_try)
    assert (judge(broken).verdict, judge(sound).verdict, len(sound.timing.samples)) == ("fail", "pass", 2)
    assert not sound.timing.turns


def test_a_target_whose_workers_stop_starting_is_given_up_alone(rig, monkeypatch):
    monkeypatch.setattr(pool, "_MOST_FAILED_STARTS", 2)
    for name in "abc":
        rig.spec(name, COPY)
    rig.double(free=64 << 30)
    second, start = rig.add_runtime("13.0.2"), pool.Pool._start

    def refuse_second(self, *args, **options):
        if str(self.target.runtime.path) == second:
            raise TargetError("it broke")
        return start(self, *args, **options)

    monkeypatch.setattr(pool.Pool, "_start", refuse_second)
    (refused,) = (event for event in rig.events(runtime=[rig.runtime, second]) if isinstance(event, Refused))
    sound, broken = rig.runs()
    assert (str(refused.target.runtime.path), broken.complete) == (second, False)
    assert sound.complete and verdicts(sound) == dict.fromkeys("abc", "pass")


@pytest.mark.parametrize("limit", ["host", "exclusive"])
def test_targets_that_do_not_fit_side_by_side_are_timed_one_after_another(rig, limit):
    rig.spec("a", LARGE.replace("2MiB, 4MiB", "2MiB, 3MiB"))
    runs = run_both(rig, host_memory="3500KiB") if limit == "host" else run_both(rig, {limit: rig.folder / "lock"})
    assert [case.timing.turns for run in runs for case in run.cases.values()] == [""] * 8


@pytest.mark.parametrize(("isolate", "allocations"), [(False, 2), (True, 4)])
def test_a_timed_case_takes_over_an_equal_pinned_buffer_and_leaves_none_behind(rig, isolate, allocations):
    rig.spec("a", LARGE)
    assert set(verdicts(rig.run(isolate=isolate)).values()) == {"pass"}
    own = len(rig.callers("cudaHostAlloc"))
    assert own == len(rig.callers("cudaFreeHost"))
    rig.double()
    rig.spec("a", LARGE.replace("2MiB, 4MiB", "512KiB, 1MiB"))
    rig.run(isolate=isolate)
    assert len(rig.callers("cudaHostAlloc")) - own == 4 - allocations


def test_the_bytes_left_in_a_buffer_that_was_taken_over_do_not_hide_a_bad_copy(rig):
    rig.spec("a", LARGE)
    rig.double(corrupt=True)
    assert set(verdicts(rig.run()).values()) == {"fail"}


@pytest.mark.parametrize(("elapsed", "processes", "status"), [([1], 2, 0), ([2], 5, 1), ([2, 2, 1, 1, 1], 5, 0)])
def test_a_run_measures_again_what_seems_slower_than_its_baseline(rig, elapsed, processes, status):
    rig.spec("a", THRICE)
    rig.spec("dropped", REGISTER)
    rig.double(elapsed={"13.0.1": [1]})
    rig.run(out=rig.folder / "old")
    (rig.folder / "specs/dropped.yaml").unlink()
    (rig.folder / "libcudart.so.13.0.1.timers").unlink()
    rig.double(elapsed={"13.0.1": elapsed})
    done = rig.run_command("--baseline", "old")
    assert (done.returncode, len(rig.runs()[0].cases["a"].timing.samples)) == (status, processes)
    assert ("slower" in done.stdout.lower()) == bool(status)


def test_a_slowdown_against_a_baseline_can_be_accepted(rig):
    rig.spec("a", THRICE)
    rig.double(elapsed={"13.0.1": [1, 1, 2, 2, 2, 2, 2]})
    rig.run(out=rig.folder / "old")
    (rig.folder / "accepted.yaml").write_text(json.dumps([{"case": "a", "reason": "It is known."}]))
    done = rig.run_command("--baseline", "old", "--accept", "accepted.yaml")
    assert done.returncode == 0 and "It is known." in done.stdout


def test_a_resumed_run_in_its_baselines_folder_is_not_compared_with_itself(rig):
    rig.spec("a", THRICE)
    rig.double(elapsed={"13.0.1": [1, 1, 3, 3, 3, 3, 3]})
    rig.run(timeout=29)
    assert [rig.run_command("--baseline", "out", "--resume").returncode for _ in range(2)] == [1, 1]


def test_a_node_is_not_held_to_another_node_of_its_cluster(rig):
    rig.spec("a", REGISTER)
    rig.double(fail="cuInit")
    rig.run_command("--label", "n2", "--out", "old")
    rig.double()
    assert "No case ran in old" in rig.run_command("--baseline", "old").stderr
    rig.run(out=rig.folder / "old", label="n1")
    assert [rig.run_command("--baseline", "old", "--label", name).returncode for name in ("n1", "n2")] == [0, 1]


def test_a_baseline_without_this_gpu_model_is_no_pass(rig):
    rig.spec("a", REGISTER)
    done = rig.run_command("--baseline", "recorded")
    assert done.returncode == 1 and "the baseline has no run of this GPU model" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--baseline", "nowhere"], "Cannot read nowhere"), (["--threshold", "9%"], "add --baseline")],
)
def test_a_bad_baseline_is_refused_before_anything_runs(rig, options, message):
    rig.spec("a", REGISTER)
    done = rig.run_command(*options)
    assert (done.returncode, rig.out.exists()) == (2, False) and message in done.stderr


def test_the_time_left_follows_the_pace_of_the_run(monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr("time.monotonic", lambda: next(clock))
    forecast = Forecast()
    forecast.plan(["throughput"] * 320)
    forecast.forget(["throughput"] * 20)
    assert in_words(forecast.seconds_left()) == "About 30 seconds left."
    for _ in range(100):
        forecast.advance("throughput")
    assert in_words(forecast.seconds_left()) == "About 3 minutes left."


def test_a_piped_run_says_how_long_it_has_left(rig):
    rig.spec("a", REGISTER.replace("100, 200, 300", "100"))
    rig.double(hang="cudaHostRegister")
    process = rig.start_run()
    assert process.stderr.readline().startswith("Runtime") and process.stderr.readline() == "Nearly done.\n"
