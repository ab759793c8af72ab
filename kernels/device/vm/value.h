// What a reducer is given: CHANNELS values of each element, in a `value`.

typedef struct { value of[CHANNELS]; } element;

// Groups exchange partials as reals, whatever they hold.
#define PARTIAL_OF(fields) \
    enum { PARTS = (sizeof(fields) + sizeof(real) - 1) / sizeof(real) }; \
    typedef union { real part[PARTS]; fields own; } partial
