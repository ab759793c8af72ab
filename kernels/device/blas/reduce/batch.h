// What a work-item has loaded: `count` values, then zeros up to BATCH.
typedef struct {
    scalar x[BATCH], y[BATCH];
    int count;
    i64 first;      // the position of x[0] in its line
    int run;        // how many values in a row are neighbours there
} batch;

FUNCTION i64 position_of(const batch* values, int b) {
    return values->first + b / values->run * (ALONG * values->run) + b % values->run;
}
