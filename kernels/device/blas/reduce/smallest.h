// Makes extreme.h find the smallest.

#define SMALLEST 1
