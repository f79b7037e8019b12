package fleet

// A Tenure is one worker's turn with one camera.
//
// Deprecated: Use [Assignment].
type Tenure = Assignment
