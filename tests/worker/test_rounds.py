"""Steps that run many times: loops, and measurements of failures, of rows and beside a load."""

import pytest

from double.rig import observed
from pinspec.results.verdicts import judge

BUFFERS = """
    buffers:
      heap: {allocation: malloc, size: 8KiB}
      host: {allocation: host_alloc, size: 8KiB}
      device: {allocation: device, size: 8KiB}
"""


def run_steps(rig, steps):
    rig.spec("a", f"{BUFFERS}    steps: [{steps}]")
    return rig.run().cases["a"]


def test_a_loop_counts_what_its_rounds_find_and_how_they_fail(rig):
    rig.double(fail="cudaHostRegister", nth=2)
    rounds = "[register: heap, {write: heap, bytes: 7}, {read: heap}, unregister: heap]"
    case = run_steps(rig, f"{{loop: {rounds}, times: 5, expect: {{outcomes: {{7: 4, cudaErrorUnknown: 1}}}}}}")
    assert observed(case)[-1]["outcomes"] == (("7", 4), ("cudaErrorUnknown", 1))
    assert judge(case).verdict == "pass"


def test_one_failed_round_fails_a_loop_that_expects_nothing(rig):
    rig.double(fail="cudaHostRegister", nth=2)
    assert judge(run_steps(rig, "{loop: [register: heap, unregister: heap], times: 3}")).verdict == "fail"


def test_what_a_failed_round_allocated_is_freed_before_the_next(rig):
    rounds = "[{allocate: data, allocation: managed, size: 1MiB}, unregister: heap, free: data]"
    run_steps(rig, f"{{loop: {rounds}, times: 3, expect: {{outcomes: {{cudaErrorHostMemoryNotRegistered: 3}}}}}}")
    (calls,) = rig.calls().values()
    turns = [name for name in calls if name in ("cudaMallocManaged", "cudaFree")]
    assert turns[:6] == ["cudaMallocManaged", "cudaFree"] * 3


def test_a_pools_block_is_freed_and_waited_for_before_the_pool_goes(rig):
    run_steps(rig, "{allocate: data, allocation: host_pool, size: 4KiB}, {pointer_attributes: data}")
    (calls,) = rig.calls().values()
    after = calls[calls.index("cudaFreeAsync") :]
    assert after[1] == "cudaDeviceSynchronize" and "cudaMemPoolDestroy" in after


@pytest.mark.parametrize(
    ("buffer", "status", "verdict", "reason"),
    [
        ("heap", "cudaErrorInvalidValue", "pass", ""),
        ("heap", "CUDA_ERROR_INVALID_VALUE", "pass", ""),
        ("heap", "cudaErrorUnknown", "fail", "observed cudaErrorInvalidValue"),
        ("host", "cudaErrorInvalidValue", "error", "cudaHostGetFlags was to be timed as it fails, and it succeeded"),
    ],
)
def test_a_failing_call_is_timed_only_if_it_fails_that_way(rig, buffer, status, verdict, reason):
    case = run_steps(rig, f"{{measure: {{host_flags: {buffer}}}, fails_with: {status}, processes: 1}}")
    assert judge(case).verdict == verdict and reason in judge(case).reason
    assert (case.timing is not None) == (verdict == "pass")


@pytest.mark.parametrize(("source", "target"), [("host", "device"), ("device", "host")])
@pytest.mark.parametrize("fault", [None, "corrupt", "ignore_pitch"])
def test_each_row_of_a_timed_2d_copy_is_verified(rig, source, target, fault):
    rig.double(**{fault: True} if fault else {})
    copy = f"{{copy_2d: {source}, to: {target}, width: 100, height: 8, pitch: 256, to_pitch: 128, async: true}}"
    case = run_steps(rig, f"{{measure: {copy}, processes: 1}}")
    assert observed(case)[-1].get("bytes") == ("wrong" if fault else None)
    assert (case.timing and case.timing.bytes) == (None if fault else 800)


LOADED = """create_stream: other,
      {measure: {host_flags: host}, against: {copy: host, to: device, stream: other}, repeat: 1, processes: 1}"""


def test_a_load_has_begun_before_each_sample_on_the_host_clock(rig):
    case = run_steps(rig, LOADED)
    (calls,) = rig.calls().values()
    order = "".join({"cudaMemcpyAsync": "L", "cudaHostGetFlags": "t"}.get(name, "") for name in calls)
    assert (judge(case).verdict, case.timing.clock) == ("pass", "host")
    assert order.count("t") >= 4 and all(len(between) >= 2 for between in order.split("t")[:-1])


def test_a_load_that_fails_fails_the_measurement(rig):
    rig.double(fail="cudaMemcpyAsync")
    case = run_steps(rig, LOADED)
    assert (observed(case)[-1]["status"], case.timing) == ("cudaErrorUnknown", None)


STALLED = """start_process: peer,
      {measure: {host_flags: host}, stalled_by: peek_last_error, stalled_from: peer, processes: 1}"""


def test_a_stall_comes_from_the_other_process(rig):
    assert judge(run_steps(rig, STALLED)).verdict == "pass"
    timed, stalling = (set(rig.callers(name)) for name in ("cudaHostGetFlags", "cudaPeekAtLastError"))
    assert timed and stalling and timed.isdisjoint(stalling)


def test_nothing_is_timed_once_the_stalling_process_has_crashed(rig):
    rig.double(crash="cudaPeekAtLastError")
    case = run_steps(rig, STALLED)
    assert (judge(case).verdict, case.timing) == ("fail", None)
