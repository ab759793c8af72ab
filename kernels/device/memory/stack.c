// Copies matrices that may each lie in another allocation to the items of a dense `stack`, or back if
// `unstacking`. They share the strides of a source. Not every device can keep addresses in memory.

#define EIGHT(X, tens) X(tens, 0) X(tens, 1) X(tens, 2) X(tens, 3) X(tens, 4) X(tens, 5) X(tens, 6) X(tens, 7)
#define EACH_SLOT(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5)
typedef char there_are_as_many_slots[STACK_SLOTS == 6 * 8 ? 1 : -1];
#define DECLARE(high, low) MEMORY(element, matrix##high##low),
#define CHOOSE(high, low) case 8 * high + low: BIND(matrix##high##low); own = matrix##high##low; break;

KERNEL stack_items(STACK_ITEMS_PARAMETERS) {
    u32 groups = (count + GROUP_SIZE - 1) / GROUP_SIZE, slot = group_id() / groups;
    u32 index = group_id() % groups * GROUP_SIZE + local_id();
    BIND(stack);
    GLOBAL element* own = 0;
    switch (slot) { EACH_SLOT(CHOOSE) }
    if (index >= count) return;
    own += locate(shape, 0, index).source;
    stack += (i64)slot * count + index;
    if (unstacking) *own = *stack;
    else *stack = *own;
}
