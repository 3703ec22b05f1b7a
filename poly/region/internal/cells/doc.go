// Package cells enumerates the activation regions of a circuit, exactly and mostly in floating point.
//
// A [Plan] lowers the circuit to stages of rows, each a linear form in homogeneous coordinates once the
// earlier stages are decided. A walker goes depth first, splitting a cell only by the rows that cross it,
// so memory does not grow with the count. It keeps a cell as its vertices or, in a box of many dimensions,
// as a simplex dictionary. Floats decide a sign only under a proven bound; integers decide the rest.
// The order of the cells depends on the exact signs alone, and so not on the machine or the threads.
package cells
