#pragma once
#include <stdbool.h>

// Controls are what tests may read and set, while no call to the driver is in progress.
typedef struct {
    long memory;    // the card's, in bytes
    long failIn;    // fallible calls until one fails, or 0
    bool lasting;   // whether the calls after that one fail too
    long failures;  // made on purpose
    long live, allocations, uploaded;
} Controls;
