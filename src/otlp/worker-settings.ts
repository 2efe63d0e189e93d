/**
 * Returns the environment variables that make the SDK's worker send its spans to `url` instead of Studio. The
 * worker ignores OpenTelemetry's standard endpoint variables.
 */
export function getWorkerEnvironment(url: string): Record<string, string> {
  return {
    AGENTS_SDK_STUDIO_TRACING_ENABLED: 'true',
    AGENTS_SDK_STUDIO_TRACING_INCLUDE_CONTENT: 'true',
    OTEL_TRACES_ENDPOINT: url,
    // With content on, the GenAI log records could carry it too, and they would still go to Mistral.
    MISTRAL_WORKFLOWS_OTEL_LOGS_EXPORT: 'false',
    OTEL_BSP_SCHEDULE_DELAY: '250',
  };
}
