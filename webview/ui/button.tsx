import type { ComponentProps } from 'react';
import { Icon } from './icon';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'quiet' | 'link';
  icon?: string;
}

export function Button({ variant = 'secondary', icon, className = '', children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${variant} ${className}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className = '',
  ...rest
}: ButtonProps & { icon: string; label: string }) {
  return (
    <Button variant="quiet" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />
  );
}
