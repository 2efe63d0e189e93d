import type { StaleChoice, StaleResultPrompt } from '../api';

const RUN_IN_FULL = { label: 'Run in Full', effect: 'starts over, with every model call and tool live.' };

/** What each answer to a `StaleResultPrompt` does, as a sentence whose subject is the answer. */
export const STALE_CHOICE_TEXTS: Record<
  StaleResultPrompt['about'],
  Record<StaleChoice, { label: string; effect: string }>
> = {
  earlier: {
    again: {
      label: 'Execute Them Again',
      effect: 'runs the listed calls first, repeating their side effects.',
    },
    full: RUN_IN_FULL,
    ignore: {
      label: 'Continue Without Re-executing',
      effect: 'makes the live call without the effects of the listed calls.',
    },
  },
  later: {
    again: {
      label: 'Execute from Here On',
      effect: 'runs this call and later ones, with their side effects.',
    },
    full: RUN_IN_FULL,
    ignore: { label: 'Use the Recording', effect: 'serves the recorded results, in this run only.' },
  },
};
export const STOP_EFFECT = 'ends the re-run before this call.';
