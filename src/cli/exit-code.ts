export const ExitCode = {
  success: 0,
  /** Errors were found, the run failed, or two runs differ. */
  failure: 1,
  /** The command could not be executed. Also the exit code for a thrown error. */
  error: 2,
} as const;
