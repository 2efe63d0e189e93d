import type { RunFailure } from '../trace/events';

export function describeMissingSecret(name: string, alternative = 'run in full'): RunFailure {
  const variable = /^(\w+)(?:\.[\w.-]+)?$/.exec(name)?.[1];
  const advice = variable
    ? `Set ${variable} in the environment or in .env, or ${alternative}.`
    : `No variable has its value, so ${alternative}.`;
  const message = `The recording has a masked secret (${name}) that is needed to go live. ${advice}`;
  return { kind: 'secretMissing', message, names: [name] };
}
