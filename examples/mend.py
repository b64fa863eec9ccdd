"""Marks someone's translation, and offers replacements for its most doubtful word. Start the server first."""

import sys

from postedit import Client

SOURCE = "The children played in the garden with Anna until it got dark."
TARGET = "Die Kinder spielten mit Peter im Garten, bis es dunkel wurde."

with Client(*sys.argv[1:]) as client:
    segment = client.estimate(SOURCE, TARGET)
    worst = max(segment.words, key=lambda word: word.error)
    print(f"Quality {segment.quality:.0%}. {worst.text!r} is wrong with a probability of {worst.error:.0%}. Try:")
    for suggestion in client.suggest(SOURCE, TARGET, worst.start, worst.end, k=3):
        print(" ", suggestion.applied(TARGET))
