import type { Budget } from '../../run/api';
import { calculateCost, type Prices } from '../../trace/cost';
import { getSetting } from '../settings';

export function getConfiguredBudget(prices: Prices, onExceeded: Budget['onExceeded']): Budget {
  return {
    tokens: getSetting('budget.tokens'),
    usd: getSetting('budget.usd'),
    estimateCost: (model, usage) => calculateCost(model, usage, prices),
    onExceeded,
  };
}
