import './chunks/action.CMJQZ7LO.cjs';
