"""What Prometheus scrapes. No label holds anything that a user wrote."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter("xinda_requests", "Requests answered.", ["route", "status"])
SECONDS = Histogram("xinda_request_seconds", "Time to answer a request.", ["route"])
CHARACTERS = Counter("xinda_characters", "Characters of English translated.")
MERGED = Counter("xinda_merged_requests", "Requests answered by an identical one in flight.")
PENDING = Gauge("xinda_pending", "Work accepted and not yet finished.", ["kind"])
BATCH_SENTENCES = Histogram(
    "xinda_batch_sentences", "Sentences searched together.", buckets=(1, 2, 4, 8, 16, 32, 64)
)


def count_characters() -> int:
    (metric,) = CHARACTERS.collect()
    return int(metric.samples[0].value)
