"""Operations on flat arrays, and sums that shards can pool."""
