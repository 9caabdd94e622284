"""Tell the values that this run made, such as the time, ids and ports, from those that a person typed."""
