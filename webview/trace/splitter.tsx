import { usePreferences } from './store';

const KEY_STEPS: Record<string, number> = { ArrowLeft: 0.04, ArrowRight: -0.04 };

const setDetailsWidth = (fraction: number) =>
  usePreferences.setState({ detailsWidth: Math.min(0.75, Math.max(0.15, fraction)) });

/** The resize handle at the left edge of the details pane. */
export function Splitter() {
  const width = usePreferences((preferences) => preferences.detailsWidth);
  return (
    <hr
      className="splitter"
      tabIndex={0}
      aria-label="Width of the details"
      aria-orientation="vertical"
      aria-valuenow={Math.round(width * 100)}
      onKeyDown={(event) => setDetailsWidth(width + (KEY_STEPS[event.key] ?? 0))}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          setDetailsWidth(1 - event.clientX / window.innerWidth);
      }}
    />
  );
}
