"""Timed cases: their samples, the check of their bytes, and their ratios."""

from itertools import cycle

import pytest

from double.rig import COPY, verdicts
from pinspec.results.verdicts import judge
from pinspec.targets import gpus
from pinspec.worker.sampling import collect, median, median_interval
from pinspec.worker.stops import Broken

RELATIVE = """
    matrix: {size: [4KiB, 64KiB]}
    buffers:
      source: {allocation: host_alloc, size: $size}
      target: {allocation: device, size: $size}
    steps:
      - measure: {copy: source, to: target, async: true}
        processes: 1
        relative_to: {size: 64KiB}
"""


def test_the_median_of_an_even_count_lies_between_the_middle_two():
    assert (median([3, 1, 2]), median([4, 1, 2, 10])) == (2, 3)


@pytest.mark.parametrize(
    ("count", "ranks"), [(3, (1, 3)), (6, (1, 6)), (8, (1, 8)), (9, (2, 8)), (20, (6, 15)), (60, (22, 39))]
)
def test_the_interval_has_the_ranks_of_the_sign_test(count, ranks):
    assert median_interval(range(count, 0, -1)) == ranks


@pytest.mark.parametrize(
    ("values", "seconds", "taken", "stopped"),
    [([1.0, 1.01], 600, 6, "precise"), ([1.0, 2.0], 600, 60, "count"), ([1.0, 2.0], 0, 3, "time")],
)
def test_sampling_says_why_it_stopped(values, seconds, taken, stopped):
    samples = collect(cycle(values).__next__, 0.01, seconds)
    assert (len(samples.seconds), samples.stopped) == (taken, stopped)


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        ([26.0, 22.7, 18.4, 17.3, 16.4, 15.8, 15.7, 15.6], [15.8, 15.7, 15.6]),
        ([25.0, 15.0, 15.1, 15.0], [15.0, 15.1, 15.0]),
        ([15.3, 15.1, 15.0], [15.3, 15.1, 15.0]),
        ([17.0, 19.0, 15.0], [17.0, 19.0, 15.0]),
        ([15.0, 17.0, 19.0], [15.0, 17.0, 19.0]),
    ],
    ids=["warming", "cold at first", "steady", "noisy", "slowing"],
)
def test_the_time_cap_waits_until_samples_stop_getting_faster(times, kept):
    assert collect(iter(times).__next__, 0.01, 0).seconds == kept


@pytest.mark.parametrize(
    ("warm_up", "seconds", "kept"),
    [(15.123456, 0, [15.123, 15.0, 15.1]), (400.0, 0, [15.0, 15.1, 15.2]), (15.3, 60, [15.0, 15.1, 15.2] * 2)],
    ids=["long samples", "a cold warm-up", "short samples"],
)
def test_the_warm_up_counts_only_where_samples_are_long_and_it_is_like_them(warm_up, seconds, kept):
    assert collect(cycle([15.0, 15.1, 15.2]).__next__, 0.01, seconds, warm_up).seconds == kept


@pytest.mark.parametrize(
    ("warm_up", "times", "kept"), [(20, [20.1, 12, 12, 12], [12] * 3), (5, [12, 0.01, 0.01, 0.01], [0.01] * 3)]
)
def test_a_cold_warm_up_does_not_count_because_the_first_sample_was_slower_still(warm_up, times, kept):
    assert collect(iter(times).__next__, 0.01, 0, warm_up).seconds == kept


def test_samples_that_never_settle_still_end():
    assert collect(map(float, range(20, 0, -1)).__next__, 0.01, 0).seconds == [8.0, 7.0, 6.0]


def test_void_samples_are_left_out_until_there_are_too_many():
    assert collect(iter([None, 1.0, None, 2.0, 3.0]).__next__, 0.01, 0).seconds == [1.0, 2.0, 3.0]
    with pytest.raises(Broken, match="gate kernel timed out"):
        collect(lambda: None, 0.01, 0)


def test_a_timing_is_the_median_of_separate_processes(rig, monkeypatch):
    monkeypatch.setattr(gpus, "slot_of", lambda bus: gpus.Slot(0, 5, 16))
    rig.spec("a", COPY)
    timing = rig.run().cases["a"].timing
    assert len(set(rig.callers("cudaMemcpyAsync"))) == len(timing.samples) == len(timing.stopped) == 2
    assert (timing.clock, timing.bytes, timing.operations, timing.gpu_shared) == ("device", 65536, 1, False)
    assert timing.seconds == pytest.approx(sum(map(median, timing.samples)) / 2, rel=1e-5)
    assert timing.low <= timing.seconds <= timing.high
    assert timing.link_share == pytest.approx(timing.gb_per_s / 63.008, abs=1e-4)


def test_someone_elses_process_on_the_gpu_is_noted(rig, monkeypatch):
    monkeypatch.setattr(gpus, "count_processes", lambda bus: 3)
    rig.spec("a", COPY)
    assert rig.run().cases["a"].timing.gpu_shared


def test_a_pageable_copy_never_stands_behind_the_gate(rig):
    rig.spec("a", COPY.replace("host_alloc", "malloc"))
    assert rig.run().cases["a"].timing.clock == "host"
    assert rig.callers("cudaEventRecord") == []


@pytest.mark.parametrize("basis", ["required", "undefined"])
def test_wrong_bytes_void_the_row_and_fail(rig, basis):
    rig.spec("a", f"{COPY}    basis: {basis}")
    rig.double(corrupt=True)
    case = rig.run().cases["a"]
    assert (case.timing, judge(case).verdict) == (None, "fail")
    assert "observed wrong bytes" in judge(case).reason


def test_a_gate_that_times_out_voids_that_sample(rig):
    rig.spec("a", COPY.replace("processes: 2", "processes: 1"))
    rig.double(block="cudaMemcpyAsync", nth=3)
    (samples,) = rig.run().cases["a"].timing.samples
    assert len(rig.callers("cudaMemcpyAsync")) >= len(samples) + 2, "the warm-up and the void one"


def test_a_timed_call_that_always_blocks_is_an_error(rig):
    rig.spec("a", COPY)
    rig.double(block="cudaMemcpyAsync")
    case = rig.run().cases["a"]
    assert (case.timing, judge(case).verdict) == (None, "error")
    assert "use `clock: host`" in case.error


def test_a_crash_in_one_process_voids_the_samples_of_all(rig):
    rig.spec("a", COPY)
    rig.double(crash="cudaMemcpyAsync", once=rig.folder / "once")
    case = rig.run().cases["a"]
    assert (case.first_try.timing, case.first_try.steps[-1].observed) == (None, {"signal": "SIGSEGV"})
    assert (judge(case).verdict, judge(case).reason[:8]) == ("fail", "unstable")


def test_a_bound_is_judged_on_the_timing(rig):
    rig.spec("met", f'{COPY}        expect: {{gb_per_s: "> 0"}}')
    rig.spec("unmet", f'{COPY}        expect: {{gb_per_s: "< 0"}}')
    assert verdicts(rig.run()) == {"met": "pass", "unmet": "fail"}


def test_the_reference_of_a_selected_case_runs_with_it(rig):
    rig.spec("a", RELATIVE)
    assert rig.run_command("--where", "size=4KiB").returncode == 0
    (run,) = rig.runs()
    assert set(rig.command("list", "specs", "--where", "size=4KiB").stdout.split()) == set(run.cases)
    own, reference = run.cases["a[size=4KiB]"].timing, run.cases["a[size=64KiB]"].timing
    assert own.relative_to == "a[size=64KiB]"
    assert own.speedup == pytest.approx(own.gb_per_s / reference.gb_per_s, abs=1e-4)


def test_a_bound_on_the_speedup_is_skipped_with_its_reference(rig):
    rig.spec("a", f'{RELATIVE}        expect: {{speedup: "> 0"}}')
    case = rig.run(host_memory="32KiB").cases["a[size=4KiB]"]
    assert case.skipped == "a[size=64KiB], which it is relative to, has no timing"


def test_a_timing_whose_bytes_could_not_be_verified_is_void(rig):
    rig.spec("a", "\nbuffers: {data: {allocation: device, size: 4KiB}}\nsteps: [measure: {memset: data, value: 7}]")
    rig.double(fail="cudaMemcpy", nth=2)
    case = rig.run().cases["a"]
    assert (case.timing, case.steps[-1].observed) == (None, {"status": "cudaErrorUnknown"})


def test_a_surprising_ratio_is_confirmed_together_with_its_reference(rig):
    rig.spec("a", f'{RELATIVE}        expect: {{when: {{size: 4KiB}}, speedup: "> 1000"}}')
    rig.double()
    assert verdicts(rig.run()) == {"a[size=4KiB]": "fail", "a[size=64KiB]": "pass"}
    assert len(set(rig.callers("cudaMemcpyAsync"))) == 3


def test_a_failure_is_not_hidden_by_a_reference_with_no_timing(rig):
    steps = '        expect: {speedup: "> 0"}\n      - {get_last_error: , expect: cudaErrorInvalidValue}'
    rig.spec("a", RELATIVE + steps)
    assert verdicts(rig.run(host_memory="32KiB"))["a[size=4KiB]"] == "fail"


def test_a_reference_that_measures_nothing_gives_no_speedup(rig):
    rig.spec("a", f"{RELATIVE}        when: {{size: 4KiB}}")
    run = rig.run()
    assert (sorted(verdicts(run).values()), run.cases["a[size=4KiB]"].timing.speedup) == (["pass", "skip"], None)


def test_a_measurement_succeeds_whichever_library_made_its_last_call(rig):
    rig.spec(
        "a",
        """
        steps:
          - measure: {register: data}
            setup: {allocate: data, allocation: mmap, size: 64KiB}
            teardown: [{unregister: data}, {free: data}]
            expect: cudaSuccess
            as: timed
          - {synchronize: , when: {timed: cudaSuccess}}
          - {synchronize: , when: {timed: "!= cudaSuccess"}}
        """,
    )
    run = rig.run()
    assert verdicts(run) == {"a": "pass"}
    assert [bool(step.observed) for step in run.cases["a"].steps] == [True, True, False]


def test_the_processes_of_a_timing_follow_each_other(rig, monkeypatch):
    counts = []
    monkeypatch.setattr(gpus, "count_processes", lambda bus: counts.append(len(rig.processes())) or 0)
    rig.spec("a", COPY)
    assert (len(rig.run().cases["a"].timing.samples), max(counts)) == (2, 1)


STAGED = """
    matrix: {from: [host, device], threads: [2, 5], include: [{from: host, to: device}, {from: device, to: host}]}
    buffers:
      host: {allocation: malloc, size: 100003}
      device: {allocation: device, size: 100003}
    steps:
      - measure: {copy: $from, to: $to, via: staging, chunk: 8KiB, threads: $threads}
        processes: 1
"""


@pytest.mark.parametrize(("corrupt", "verdict"), [(False, "pass"), (True, "fail")])
def test_threads_that_share_the_chunks_of_a_copy_move_them_all_in_every_sample(rig, corrupt, verdict):
    rig.spec("a", STAGED)
    rig.double(corrupt=corrupt)
    assert list(verdicts(rig.run()).values()) == [verdict] * 4


@pytest.mark.parametrize("api", ["runtime", "driver"])
def test_a_chunk_that_cannot_be_sent_gives_the_copy_its_status(rig, api):
    rig.spec(
        "a",
        f"""
        buffers:
          host: {{allocation: malloc, size: 64KiB}}
          device: {{allocation: device, size: 64KiB}}
        steps:
          - {{copy: host, to: device, via: staging, chunk: 8KiB, threads: 2, api: {api}}}
        """,
    )
    rig.double(fail={"runtime": "cudaMemcpyAsync", "driver": "cuMemcpyHtoDAsync_v2"}[api], nth=4)
    statuses = [step.observed["status"] for step in rig.run().cases["a"].steps]
    assert statuses[-1] == {"runtime": "cudaErrorUnknown", "driver": "CUDA_ERROR_UNKNOWN"}[api]
