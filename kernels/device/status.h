// How a kernel reports a failure that depends on its data. backends/src/routine/status.rs is the host's side.

// The record keeps the failure that reaches it first.
FUNCTION void report_failure(GLOBAL failure_record* status, u32 kind, i64 item, i64 index, i64 limit) {
    if (observe_word(&status->is_claimed) || atomic_add_word(&status->is_claimed, 1)) return;
    status->kind = kind;
    status->item = item;
    status->index = index;
    status->limit = limit;
}
