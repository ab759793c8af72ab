// The words that head the mail of solve.c: how many groups have started, and what settle.c has found.
enum { STARTED_GROUPS, IN_DOUBT, SETTLED_STEPS, MAIL_HEADER = 32 };

// Settled rows are counted in steps that every block divides.
#define SETTLED_STEP 64
