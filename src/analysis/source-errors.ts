import type { Problem, SourceError } from '../tree/model';

export function convertSourceError({ code, span, message }: SourceError): Problem {
  return { rule: code, severity: 'error', message, span, path: '' };
}
