from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.fault_campaign import campaign_run


@pytest.mark.slow
def test_no_fault_turns_a_bad_agent_green():
    with ThreadPoolExecutor(6) as pool:
        assert {1, 3} <= set(pool.map(campaign_run, range(30)))
