// Makes extreme.h find the largest.

#define SMALLEST 0
