package dev.sandwall.ruby;

/** The sandbox cannot run scripts on this machine. */
public final class SandboxException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String problem;
  private final String remedy;

  SandboxException(String problem, String remedy) {
    super(problem + "; " + remedy);
    this.problem = problem;
    this.remedy = remedy;
  }

  public String problem() {
    return problem;
  }

  public String remedy() {
    return remedy;
  }

  /** The result of a run that this kept from starting. */
  public Result toResult() {
    return Result.withoutRunning(Status.SANDBOX_FAILURE, problem + "; " + remedy);
  }
}
