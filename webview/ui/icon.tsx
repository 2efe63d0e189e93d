interface IconProps {
  /** A codicon's name. */
  name: string;
  /** The accessible name. Omit it for a decorative icon. */
  label?: string;
  spin?: boolean;
  className?: string;
}

export function Icon({ name, label, spin, className = '' }: IconProps) {
  const classes = `codicon codicon-${name} ${spin ? 'spin' : ''} ${className}`;
  if (!label) return <i className={classes} aria-hidden />;
  return <span className={classes} role="img" aria-label={label} title={label} />;
}
