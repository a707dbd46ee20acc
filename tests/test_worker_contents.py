"""Filling and recognising buffers from the host."""

import ctypes

import pytest

from pinspec.abi.contents import period_of
from pinspec.worker import contents

SIZES = [2, 4097, (1 << 18) + 1, (50 << 20) + 3]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("content", ["7", "pattern 2"])
def test_a_fill_writes_its_bytes_and_no_more(size, content):
    memory, period = ctypes.create_string_buffer(size + 1), period_of(content)
    contents.fill(ctypes.addressof(memory), size, content)
    assert memory.raw == (period * (size // len(period) + 1))[:size] + b"\0"
    assert contents.identify(ctypes.addressof(memory), size) == content


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_one_wrong_byte_anywhere_is_noticed(size, place):
    memory = ctypes.create_string_buffer(size)
    contents.fill(ctypes.addressof(memory), size, "pattern 1")
    memory[int(place * (size - 1))] = 255
    assert not contents.holds(ctypes.addressof(memory), size, "pattern 1")
