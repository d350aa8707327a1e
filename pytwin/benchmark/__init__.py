"""Each step timed beside its peer. The peers are optional, and imported only here."""
