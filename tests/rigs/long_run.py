"""Play many seeds on every core, and print each violation and how often each event came up."""

import time
from collections import Counter
from multiprocessing import Pool


def add_options(parser):
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, help="stop early, after so long")
    parser.add_argument("--processes", type=int, help="default: one for each core")


def play_all(tally, count, options, *, at_once=1):
    """`tally` gives a seed's violation and its events. Return how many seeds had a violation."""
    started, seen, failures = time.monotonic(), Counter(), 0
    seeds = range(options.first_seed, options.first_seed + count)
    with Pool(options.processes) as pool:
        for seed, (violation, events) in zip(seeds, pool.imap(tally, seeds, at_once), strict=True):
            seen += events
            if violation:
                failures += 1
                print(f"seed {seed}: {violation}", flush=True)
            if options.minutes and time.monotonic() - started > 60 * options.minutes:
                break
    for event, times in sorted(seen.items()):
        print(f"{times:10,}  {event}")
    seconds = time.monotonic() - started
    print(f"Seeds {seeds[0]:,} to {seed:,} took {seconds:.0f} s. {failures} had a violation.")
    return failures
